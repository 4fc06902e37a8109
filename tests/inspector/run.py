"""Runs the test modules that are named, in one browser."""
import browser

browser.main(module=None)
