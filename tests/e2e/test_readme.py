"""The README's quick start, the manual's example worlds, and the links between its pages."""
import re
import shlex
import subprocess
import unittest

import harness

README = (harness.SOURCE / "README.md").read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(harness.Case):
    def test_the_quick_start(self):
        world = self.world_file(re.search(r"```yaml\n(.*?)```", README, re.S)[1])
        address = self.serve(world).address

        def run(start):
            line = re.search(rf"^build/bin/({start}.*)", README, re.M)[1]
            line = line.replace("127.0.0.1:7777", address).replace("--seconds 5", "--seconds 3")
            program, *words = shlex.split(line, comments=True)
            words = [str(world) if word == "keep.yaml" else word for word in words]
            return subprocess.run([harness.program(program), *words], check=True, text=True,
                                  capture_output=True, timeout=harness.TIMEOUT).stdout

        run("tripline check")
        output = run("tripline-bots")
        self.assertRegex(output, r"enters +porch")
        heard = set(re.findall(r"(\S+) +hears +(\S+) enter porch", output))
        self.assertEqual({(other, one) for one, other in heard}, heard)
        self.assertEqual(len(heard), 2, output)

    def test_the_worlds_in_the_manual_load_without_warnings(self):
        for page in "rules.md", "geometry.md", "walls.md":
            text = (harness.SOURCE / "docs" / page).read_text(encoding="utf-8")
            worlds = re.findall(r"```yaml\n(.*?)```", text, re.S)
            self.assertTrue(worlds)
            for world in worlds:
                done = subprocess.run([harness.program("tripline"), "check", "/dev/stdin"],
                                      input=world, text=True, capture_output=True,
                                      timeout=harness.TIMEOUT)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertNotIn("warning", done.stderr)

    def test_every_link_leads_somewhere(self):
        pages = [harness.SOURCE / "README.md", harness.SOURCE / "examples/README.md",
                 harness.SOURCE / "CHANGELOG.md", *harness.SOURCE.glob("docs/*.md"),
                 *harness.SOURCE.glob("sdk/*/README.md")]
        for page in pages:
            text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        unlisted = [page.name for page in harness.SOURCE.glob("docs/*.md")
                    if f"(docs/{page.name})" not in README]
        self.assertEqual(unlisted, [])

    def test_the_contributors_pages_name_real_files_and_functions(self):
        code = "".join(path.read_text(encoding="utf-8")
                       for top in ("base", "cmake", "proto", "server", "src")
                       for path in (harness.SOURCE / top).rglob("*.[ch]*") if path.is_file())
        for page in "architecture.md", "contributing.md":
            text = (harness.SOURCE / "docs" / page).read_text(encoding="utf-8")
            for name in re.findall(r"`((?:tl|TL)_\w+)`", text):
                self.assertTrue(re.search(rf"\b{name}\b", code), name)
            for path in re.findall(r"`(\w+/[\w/.]*)`", text):
                self.assertTrue(any((harness.SOURCE / top / path).exists()
                                    for top in (".", "server", "src")), path)


if __name__ == "__main__":
    unittest.main()
