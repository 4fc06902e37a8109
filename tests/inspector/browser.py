"""Helpers that drive the inspector in a real Chromium, with the mouse and the keyboard."""
import atexit
import concurrent.futures
import functools
import os
import re
import shutil
import subprocess
import sys
import time
import unittest

import harness
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

SKIPPED = 77
POLL_SECONDS = 0.03  # asking the page more often takes a whole core
ROWS = "#list [role=option] bdi"
REMOTE_HOST = "game.test"  # it leads to loopback, but pages take it for another machine
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--window-size=1440,1000", "--no-proxy-server",
         f"--host-resolver-rules=MAP {REMOTE_HOST} 127.0.0.1"]


class Chrome(webdriver.Chrome):
    """It keeps calling `meanwhile`, if that is set, for as long as a command takes."""

    def __init__(self, **options):
        self.meanwhile = None
        self._thread = concurrent.futures.ThreadPoolExecutor(1)
        super().__init__(**options)

    def execute(self, driver_command, params=None):
        if not self.meanwhile:
            return super().execute(driver_command, params)
        reply = self._thread.submit(super().execute, driver_command, params)
        while True:
            self.meanwhile()
            if concurrent.futures.wait([reply], 0.1).done:
                return reply.result()


def start():
    options = webdriver.ChromeOptions()
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return Chrome(service=Service(shutil.which("chromedriver")), options=options)


@functools.cache
def shared():
    driver = start()
    atexit.register(driver.quit)
    return driver


def main(**options):
    # Ubuntu's package is a stub wherever snaps cannot run.
    if subprocess.run("chromedriver --version", shell=True, check=False).returncode != 0:
        sys.exit(SKIPPED)
    unittest.main(**options)


def backend_token(secret_file, *flags):
    return subprocess.check_output([harness.program("tripline"), "token", "--role", "backend",
                                    "--secret-file", secret_file, *flags], text=True).strip()


def colour_of(red, green, blue):
    """Names a pixel's colour. Returns None for the map's background."""
    if red > 200 and green > 200 and blue < 100:
        return "yellow"
    if green > red + 12 and red > blue + 20:
        return "lime"
    if red > green + 40 and blue > green + 12 and red > blue:
        return "pink"
    if red > blue + 8:
        return "amber"
    if blue > green + 25:
        return "violet" if red > green else "blue"
    if green > red + 12:
        return "teal"
    if red > 130:
        return "white"
    if red > 90:
        return "stone"
    return "grey" if red > 35 else None


class Case(harness.Case):
    """A test also fails if the page throws, or does what its security policy forbids."""

    server = None

    def setUp(self):
        self.driver = shared()
        self.driver.meanwhile = self.service_clients
        self.addCleanup(setattr, self.driver, "meanwhile", None)

    def service_clients(self):
        """The server drops a client that acknowledges nothing for 10 s."""
        if self.server:
            self.server.pump(0)

    def tearDown(self):
        faults = [line for line in self.driver.get_log("browser") if line["source"] != "network"]
        self.driver.get("about:blank")
        self.assertEqual(faults, [])

    def open(self, world, *flags, fragment="", status="Live"):
        self.server = self.serve(world, "--http", "127.0.0.1:0", *flags)
        self.driver.get(f"http://{self.server.http}/{fragment}")
        self.expect("#status", status)
        return self.server

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Returns the text of each matching element, with all whitespace collapsed to single
        spaces."""
        return [" ".join(text.split()) for text in self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => "
            "e.matches('#feed li') ? e.lastChild.textContent : e.innerText)", selector)]

    def resize(self, width, height):
        """Sets the size of the page until the test ends."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.driver.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})

    def overflowing(self, selector, but="input"):
        """Returns the HTML of what is cut off in an element, or sticks out of it or the window."""
        return self.driver.execute_script("""
            const top = document.querySelector(arguments[0]);
            const edge = Math.min(top.getBoundingClientRect().right, innerWidth);
            return [top, ...top.querySelectorAll(`:not(${arguments[1]}, select, svg *)`)]
              .filter((e) => e.getBoundingClientRect().right > edge + 1 ||
                (e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1))
              .map((e) => e.outerHTML.slice(0, 100))""", selector, but)

    def wait(self, condition, what="a condition"):
        if self.server and not self.server.crashed:
            return self.server.wait(lambda: condition() or time.sleep(POLL_SECONDS), what)
        return WebDriverWait(self.driver, harness.TIMEOUT, POLL_SECONDS).until(
            lambda _: condition())

    def expect(self, selector, text):
        """Waits until a matching element contains the text."""
        self.wait(lambda: any(text in found for found in self.texts(selector)),
                  lambda: f"{text!r} in {selector}: {self.texts(selector)[:20]}")

    def expect_all(self, selector, texts):
        self.wait(lambda: self.texts(selector) == texts,
                  lambda: f"{texts} in {selector}: {self.texts(selector)[:20]}")

    def click(self, selector):
        def clicked():
            try:
                self.find(selector).click()
            except StaleElementReferenceException:
                return False
            return True

        self.wait(clicked)

    def fill(self, selector, text):
        self.find(selector).send_keys(webdriver.Keys.CONTROL, "a", webdriver.Keys.NULL,
                                      webdriver.Keys.DELETE)
        if text:
            self.paste(text)

    def paste(self, text):
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def secret_file(self):
        return self.world_file("a secret of well over thirty-two bytes")

    def log_in(self, token):
        self.wait(self.find("#login").is_displayed)
        self.paste(token)
        self.type(webdriver.Keys.ENTER)

    def select(self, name):
        self.fill("#search", name)
        self.expect(ROWS, name)
        self.type(webdriver.Keys.ENTER)
        self.expect_all("#details h2", [name])
        self.fill("#search", "")

    def act(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def type(self, *keys):
        self.act().send_keys(*keys).perform()

    def next_frame(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def coordinates(self):
        """The coordinates that the map shows: the pointer's, or else those of the map's centre."""
        self.next_frame()
        return [float(part) for part in
                re.match(r"x (\S+), [yz] (\S+)", self.texts("#place")[0]).groups()]

    def calibrate(self):
        """Measures the mapping from world to screen. Call it again after a pan or zoom."""
        self.act().move_to_element_with_offset(self.find("#map"), 200, 100).perform()
        aside = self.coordinates()
        self.act().move_to_element(self.find("#map")).perform()
        self.middle = self.coordinates()
        self.scale = [200 / (aside[0] - self.middle[0]), 100 / (aside[1] - self.middle[1])]

    def offset_of(self, *point):
        return [round((at - middle) * scale)
                for at, middle, scale in zip(point, self.middle, self.scale)]

    def point_at(self, *point, chain=None):
        return (chain or self.act()).move_to_element_with_offset(
            self.find("#map"), *self.offset_of(*point))

    def pixels_at(self, *point):
        """Returns the RGB of five adjacent pixels, so as not to miss a thin line."""
        data = self.driver.execute_script(
            "const [x, y] = arguments, map = document.getElementById('map');"
            "return [...map.getContext('2d').getImageData("
            "  map.width / 2 + x - 2, map.height / 2 + y, 5, 1).data]",
            *self.offset_of(*point))
        return [data[at:at + 3] for at in range(0, len(data), 4)]

    def colours_at(self, *point):
        return {colour_of(*pixel) for pixel in self.pixels_at(*point)}

    def expect_colour(self, point, colour):
        self.wait(lambda: colour in self.colours_at(*point),
                  lambda: f"{colour} at {point}, which has {self.colours_at(*point)}")
