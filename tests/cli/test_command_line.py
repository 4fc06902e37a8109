"""`tripline`, `tripline check` and `tripline run`, as a user meets them."""
import json
import pathlib
import re
import shlex
import subprocess
import tempfile
import threading
import unittest

import harness

WORLD = "entities:\n  - {name: 門, shape: sphere, radius: 1, trigger: {}}\n"
SPAWN = {"op": "spawn", "name": "zoë", "pos": [0, 0, 0]}
STEP = {"op": "step"}
MAX_LINE = 16 << 20


def lines(*commands):
    return "".join((c if isinstance(c, str) else json.dumps(c, ensure_ascii=False)) + "\n"
                   for c in commands)


def events(done, *kinds):
    return [e for e in map(json.loads, done.stdout.splitlines()) if e["ev"] in kinds]


def outline(done, *kinds):
    return [(e["tick"], e["ev"], e.get("code", e.get("ref"))) for e in events(done, *kinds)]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.save("world.yaml", WORLD)

    def save(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def tripline(self, *arguments, status=0, input="", **streams):
        done = subprocess.run(
            [harness.program("tripline"), *arguments], cwd=self.folder, input=input,
            encoding="utf-8", env=harness.environment(), timeout=harness.TIMEOUT,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams})
        self.assertNotRegex(done.stderr or "", harness.SANITIZER_REPORT)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def run_script(self, *commands, **options):
        return self.tripline("run", "world.yaml", input=lines(*commands), **options)


class Program(Case):
    def test_help_and_version_go_to_stdout(self):
        for command in [], ["serve"], ["run"], ["check"]:
            usage = " ".join(["usage: tripline", *command])
            self.assertIn(usage, self.tripline(*command, "--help").stdout)
            self.assertRegex(self.tripline(*command, "--version").stdout, r"^tripline [\d.]+\n$")
        self.assertIn("usage: tripline run", self.tripline("help", "run").stdout)

    def test_a_usage_error_names_its_cause(self):
        for arguments, cause in [("", "usage: tripline"), ("chekc w", "did you mean check?"),
                                 ("world.yaml", "replay, backup, restore or import"),
                                 ("run", "WORLD is missing"),
                                 ("check a b", 'unexpected argument "b"'),
                                 ("token", "--secret-file FILE is missing"),
                                 ("replay", "DIR is missing"), ("import", "LEVEL is missing")]:
            done = self.tripline(*arguments.split(), status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_the_manual_shows_what_really_happens(self):
        manual = "".join((harness.SOURCE / "docs" / page).read_text(encoding="utf-8")
                         for page in ("command-line.md", "walls.md"))
        for name, content in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", manual, re.M | re.S):
            self.save(name, content)
        sessions = re.findall(r"```console\n\$ tripline (.*?)\n(.*?)```", manual, re.S)
        self.assertEqual(len(sessions), 5)
        for command, shown in sessions:
            fails = "faulty" in command or "--as" in command
            done = self.tripline(*shlex.split(command), status=int(fails))
            self.assertEqual(done.stderr + done.stdout, shown)


class Check(Case):
    def test_a_spawn_point_in_a_solid_or_out_of_bounds_gets_a_warning(self):
        self.save("world.yaml", "settings: {bounds: {min: [-9, -9, -9], max: [9, 9, 9]}}\n"
                                "entities:\n"
                                "- {name: floor, solid: true, shape: box, size: [2, 2, 2]}\n"
                                "- {name: on, pos: [0, 1, 0], spawn_point: true}\n"
                                "- {name: in, spawn_point: true}\n"
                                "- {name: out, pos: [0, 10, 0], spawn_point: red}\n")
        self.assertEqual(
            self.tripline("check", "world.yaml").stderr,
            'world.yaml:5:3: warning: the spawn point "in" is inside the solid "floor"\n'
            'world.yaml:6:3: warning: the spawn point "out" is outside the bounds\n'
            'world.yaml: ok\n')

    def test_faults_of_the_text_and_of_the_keys_are_listed_together(self):
        self.save("world.yaml", "entities:\n- {name: a, name: b}\n- {name: c, shaep: box}\n")
        for command in "check", "run":
            done = self.tripline(command, "world.yaml", status=1)
            self.assertRegex(done.stderr, r'^world.yaml:2:13: duplicate key "name".*\n'
                                          r"world.yaml:3:13: .*shaep.*shape.*\n$")
            self.assertEqual(done.stdout, "")

    def test_a_warning_passes(self):
        self.save("world.yaml", WORLD.replace("{}", "{layers: []}"))
        for command in "check", "run":
            done = self.tripline(command, "world.yaml")
            self.assertRegex(done.stderr, r"^world.yaml:2:\d+: warning: ")

    def test_lua_names_are_warned_of_exactly_if_they_are_nil(self):
        manual = (harness.SOURCE / "docs/scripting.md").read_text(encoding="utf-8")
        names = set(re.findall(r"`([a-z]+)[`({]", manual)) - {"nil", "true", "false"}
        seen = "{" + ", ".join(f"{name} = {name} ~= nil" for name in sorted(names)) + "}"
        emit = {"op": "emit", "name": "seen", "data": {"lua": seen}}
        world = {"entities": [{"name": "a", "controller": {"on_activate": emit}}]}
        done = self.tripline("run", self.save("names.json", json.dumps(world)),
                             self.save("go.jsonl", lines({"op": "activate", "entity": "a"})))
        defined = json.loads(done.stdout.splitlines()[-1])["data"]
        defined |= dict.fromkeys(["object", "collider", "target", "since"], True)  # elsewhere
        self.assertEqual(set(re.findall(r"warning: (\w+) is always nil", done.stderr)),
                         {name for name in names if not defined[name]})
        self.assertTrue(defined["pairs"] and not defined["print"])

    def test_an_empty_file_is_warned_of(self):
        done = self.tripline("check", self.save("lost.yaml", "# nothing\n"))
        self.assertIn("lost.yaml: warning: the file is empty", done.stderr)

    def test_null_in_json_is_neither_a_name_nor_a_blank(self):
        for entity, cause in [({"name": None}, "name is missing"),
                              ({"name": "a", "tags": [None]}, "tags[0] is null")]:
            self.save("world.json", json.dumps({"entities": [entity]}))
            self.assertIn(cause, self.tripline("check", "world.json", status=1).stderr)
        self.save("world.yaml", json.dumps({
            "prefabs": {"mine": {"shape": "sphere", "radius": 1, "trigger": {}}},
            "entities": [{"name": "dud", "prefab": "mine", "trigger": None, "tags": None}]}))
        done = self.run_script(SPAWN)
        self.assertEqual((events(done, "enter"), done.stderr), ([], ""))

    def test_a_world_may_come_through_a_pipe(self):
        done = self.tripline("check", "/dev/stdin", input='{\n\t"entitys": []}', status=1)
        self.assertIn("/dev/stdin:2:2: ", done.stderr)

    def test_a_file_that_cannot_be_read_is_named(self):
        with open(self.folder / "huge", "wb") as sparse:
            sparse.truncate((256 << 20) + 1)
        for arguments, message in [
                ("check lost", "lost: cannot read it: No such file or directory\n"),
                ("check .", ".: cannot read it: Is a directory\n"),
                ("check huge", "huge: the file is larger than the limit of 268435456 bytes "
                               "(--max-world-file)\n"),
                ("run world.yaml lost", "lost: cannot read it: No such file or directory\n"),
                ("run world.yaml .", ".: cannot read it: Is a directory\n")]:
            self.assertEqual(self.tripline(*arguments.split(), status=1).stderr, message)


class Run(Case):
    def test_commands_left_at_the_end_get_a_tick_and_nothing_else_does(self):
        self.assertEqual(outline(self.run_script(STEP, SPAWN), "enter"), [(2, "enter", None)])
        self.save("world.yaml", WORLD.replace("{}", "{stay: true}"))
        self.assertEqual(outline(self.run_script(SPAWN, STEP), "stay"), [(1, "stay", None)])

    def test_a_script_runs_the_same_however_it_was_saved(self):
        expected = self.run_script(SPAWN, STEP, {**STEP, "ref": "😀"})
        self.assertEqual(events(expected, "enter")[0]["object"], "zoë")
        script = lines("# é", "", SPAWN, " \t", "\t# more", STEP, {**STEP, "ref": "😀"})
        for saved in [script.encode("utf-8-sig"), script.replace("\n", "\r").strip(),
                      script.replace("\n", "\r\n").encode("utf-16"),
                      ("\ufeff" + script).encode("utf-16-be"),
                      script.replace("\n{", "\n\ufeff{"), script.replace(", ", "," + " " * 99999),
                      lines([SPAWN, STEP], [], [{**STEP, "ref": "😀"}])]:
            done = self.tripline("run", "world.yaml", self.save("script", saved))
            self.assertEqual((done.stdout, done.stderr), (expected.stdout, ""))

    def test_utf_32_and_unmarked_utf_16_are_refused_with_the_fix(self):
        for encoding in "utf-32", "utf-32-be", "utf-16-le", "utf-16-be":
            script = self.save("script", lines("# note", SPAWN, STEP).encode(encoding))
            done = self.tripline("run", "world.yaml", script, status=1)
            self.assertRegex(done.stderr, "^script:1: .*UTF-32 and UTF-16 .*save it as UTF-8\n$")

    def test_damaged_utf_16_ends_the_script_at_its_line(self):
        script = lines({**STEP, "ref": 1}, "# \ud83d", {**STEP, "ref": 2})
        saved = self.save("script", script.encode("utf-16", "surrogatepass"))
        done = self.tripline("run", "world.yaml", saved, status=1)
        self.assertEqual(outline(done, "ok", "error"), [(1, "ok", 1), (2, "error", "malformed")])
        self.assertRegex(done.stderr, "^script:2: .*UTF-16.* damaged")

    def test_a_bad_line_is_an_error_in_its_place_and_the_run_goes_on(self):
        done = self.run_script({**SPAWN, "ref": 1}, "{oops", "", {"op": "fly"}, "7",
                               {**STEP, "ticks": -1, "ref": 2}, {**STEP, "tick": 3},
                               {"op": "emit", "name": "on", "ref": 3}, status=1)
        self.assertEqual(outline(done, "ok", "error"), [
            (1, "ok", 1), (1, "error", "malformed"), (1, "error", "unknown_op"),
            (1, "error", "bad_value"), (1, "error", "bad_value"), (1, "error", "bad_value"),
            (1, "ok", 3)])
        self.assertEqual(events(done, "error")[3]["ref"], 2)
        self.assertEqual(re.findall(r"^stdin:(\d+): ", done.stderr, re.M), list("24567"))

    def test_indented_json_is_told_to_keep_to_one_line(self):
        done = self.run_script(json.dumps(STEP, indent=2), status=1)
        self.assertRegex(done.stderr, "^stdin:1: .*must be on one line")

    def test_latin_1_spoils_only_its_own_line(self):
        script = lines("# é", SPAWN, {**STEP, "ref": 1}).encode("latin-1")
        done = self.tripline("run", "world.yaml", self.save("script", script), status=1)
        self.assertEqual(outline(done, "ok", "error"), [(1, "error", "malformed"), (1, "ok", 1)])
        self.assertRegex(done.stderr, "^script:2: .*not UTF-8")

    def test_a_line_has_a_limit(self):
        step = json.dumps({**STEP, "ref": 1})
        script = lines(step.ljust(MAX_LINE), step.ljust(MAX_LINE + 200000), step)
        done = self.tripline("run", "world.yaml", self.save("script", script), status=1)
        self.assertEqual(outline(done, "ok", "error"),
                         [(1, "ok", 1), (2, "error", "limit"), (2, "ok", 1)])

    def test_an_error_in_a_reaction_fails_the_run(self):
        self.save("world.yaml", WORLD.replace("{}", "{when: ['object.vars.a.b']}"))
        self.assertEqual(events(self.run_script(SPAWN, status=1), "error")[0]["code"], "script")

    def test_idle_ticks_are_counted_without_being_run(self):
        done = self.run_script(SPAWN, {**STEP, "ticks": 10**9, "ref": 1},
                               {"op": "despawn", "entity": "zoë"})
        self.assertEqual(outline(done, "ok", "exit"), [(10**9, "ok", 1), (10**9 + 1, "exit", None)])

    def test_a_step_past_the_last_tick_is_refused(self):
        steps, rest = divmod(2**41, 10**9)
        done = self.run_script(*[{**STEP, "ticks": 10**9}] * steps,
                               {**STEP, "ticks": rest + 1, "ref": 1},
                               {**STEP, "ticks": rest, "ref": 2}, status=1)
        self.assertEqual(outline(done, "ok", "error"),
                         [(steps * 10**9 + 1, "error", "limit"), (2**41, "ok", 2)])

    def test_debug_logs_stay_out_of_the_events(self):
        plain = self.run_script(SPAWN)
        self.save("world.yaml", WORLD.replace("{}", "{debug: true}"))
        done = self.run_script(SPAWN)
        self.assertEqual(done.stdout, plain.stdout)
        self.assertIn("zoë", done.stderr)

    def test_it_can_be_driven_through_pipes_and_ends_when_its_reader_does(self):
        with subprocess.Popen([harness.program("tripline"), "run", self.folder / "world.yaml"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, encoding="utf-8", bufsize=1) as run:
            watchdog = threading.Timer(harness.TIMEOUT, run.kill)
            watchdog.start()
            self.addCleanup(watchdog.cancel)
            for tick in 1, 2:
                run.stdin.write(lines({**STEP, "ref": "r"}))
                self.assertEqual(json.loads(run.stdout.readline()),
                                 {"ev": "ok", "tick": tick, "ref": "r"})
            run.stdout.close()
            run.stdin.write(lines([SPAWN, STEP]))
            self.assertEqual(run.wait(), 1)
            self.assertIn("cannot write the events: Broken pipe", run.stderr.read())

    def test_a_full_disk_fails_the_run(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.run_script(SPAWN, stdout=full, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
