"""tripline-cli against a real server."""
import json
import os
import pathlib
import pty
import re
import signal
import subprocess
import tempfile
import time
import unittest

import harness
import jwt
import web

CLI = harness.program("tripline-cli")
WORLD = """
entities:
  - {name: porch, shape: box, size: [4, 3, 4], trigger: {}}
  - {name: shed, pos: [20, 0, 0], shape: box, size: [4, 3, 4], trigger: {}}
"""


class Case(harness.Case):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def cli(self, server, *words, input="", status=0, stdout=subprocess.PIPE, **variables):
        done = subprocess.run([CLI, "--connect", server.address, *map(str, words)],
                              input=input.encode() if isinstance(input, str) else input,
                              stdout=stdout, stderr=subprocess.PIPE, timeout=4 * harness.TIMEOUT,
                              env=harness.environment(**variables))
        self.messages = done.stderr.decode()
        self.assertNotRegex(self.messages, harness.SANITIZER_REPORT)
        self.assertEqual(done.returncode, status, (self.messages, done.stdout))
        return (done.stdout or b"").decode()

    def events(self, *arguments, **options):
        return [json.loads(line) for line in self.cli(*arguments, **options).splitlines()]

    def start(self, server, *words, stdin=subprocess.DEVNULL):
        """Returns once it is connected. `printed()` gives the events so far."""
        out, log = self.folder / "out", self.folder / "log"
        with out.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen([CLI, "--connect", server.address, *map(str, words)],
                                       stdin=stdin, stdout=stdout, stderr=stderr,
                                       env=harness.environment())
        self.addCleanup(lambda: self.assertNotRegex(log.read_text(), harness.SANITIZER_REPORT))
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        process.printed = lambda: [json.loads(line) for line in out.read_text().split("\n")[:-1]]
        server.wait(lambda: "connected" in log.read_text() or process.printed(), log.read_text)
        return process

    def secret(self):
        path = self.folder / "secret"
        path.write_text("s" * 32)
        return path

    def token(self, **claims):
        return jwt.encode({"exp": time.time() + 600, **claims}, self.secret().read_text(), "HS256")


class Sending(Case):
    def test_words_and_json_say_the_same(self):
        server = self.serve(WORLD)
        data = {"a b": [1, "] \" ["]}
        text = json.dumps(data)
        whole = json.dumps({"op": "emit", "name": "門", "data": data})
        for words, script in [(["emit", "name=門", f"data={text}"], ""), ([whole], ""),
                              ([f"emit name=門 data={text}"], ""), ([], whole),
                              ([], f'\t emit  data={text}\tname="門" '), ([], f"[{whole}]\n")]:
            event, = self.events(server, *words, input=script)
            self.assertEqual((event["ev"], event["name"], event["data"]), ("emit", "門", data))

    def test_a_value_that_is_not_json_is_text(self):
        values = {"7": 7, '"7"': "7", "007": "007", "-1.5": -1.5, "true": True, "no": "no",
                  "a=b": "a=b", "": "", "it's": "it's", "1,5": "1,5"}
        script = "".join(f"emit name=e data={value}\n" for value in values)
        self.assertEqual([e["data"] for e in self.events(self.serve(WORLD), input=script)],
                         [*values.values()])

    def test_a_bad_line_is_named_and_the_others_are_sent(self):
        server = self.serve(WORLD)
        for line, cause in [(b"move ann", "KEY=VALUE"), (b"move =1", "KEY=VALUE"),
                            (b"move pos=[1, 2", '"pos"'), (b'emit name="x', '"name"'),
                            (b"emit name=a name=b", "twice"), (b"emit name=\xe9", "UTF-8"),
                            (b"emit name=a\0b", "UTF-8"), (b"{", "one line"),
                            (b"emit" + b"".join(b" k%d=1" % n for n in range(1025)), "1024"),
                            (b"emit name=" + b"x" * (16 << 20), "16 MiB")]:
            received = self.events(server, status=1,
                                   input=b"emit name=a\n\n# note\n" + line + b"\nemit name=b")
            self.assertEqual([event["name"] for event in received], ["a", "b"])
            self.assertRegex(self.messages, f"^stdin:4: .*{cause}.*\n$")

    def test_a_script_from_windows(self):
        server = self.serve(WORLD)
        for encoding in "utf-8-sig", "utf-16":
            script = "emit name=é\r\nemit name=b\r\n".encode(encoding)
            self.assertEqual([e["name"] for e in self.events(server, input=script)], ["é", "b"])

    def test_an_error_fails_it_and_a_denial_does_not(self):
        server = self.serve(WORLD)
        error, = self.events(server, "despawn", "entity=nobody", "ref=1", status=1)
        self.assertEqual((error["code"], error["ref"]), ("unknown_entity", 1))
        server.join(name="ann").expect("spawned")
        self.assertEqual(self.events(server, "interact", "entity=ann")[0]["ev"], "denied")

    def test_a_script_longer_than_the_sdk_would_keep(self):
        server = self.serve("settings: {tick_rate: 240}")
        script = "".join(f"add entity=$world var=n value=1 key={n}\n" for n in range(70000))
        received = self.events(server, "--events", "emit", input=script)
        self.assertEqual(received, [])
        self.assertEqual(server.backend().snapshot["vars"], {"$world": {"n": 70000}})

    def test_it_answers_each_line_while_stdin_stays_open(self):
        server = self.serve(WORLD)
        cli = self.start(server, "--events", "welcome,emit", stdin=subprocess.PIPE)
        cli.stdin.write(b"emit name=one\nemit na")
        cli.stdin.flush()
        server.wait(lambda: len(cli.printed()) == 2)
        server.backend().call("emit", name="two")
        server.wait(lambda: len(cli.printed()) == 3)
        cli.communicate(b"me=three", harness.TIMEOUT)
        self.assertEqual([event["name"] for event in cli.printed()[1:]], ["one", "two", "three"])
        self.assertEqual(cli.returncode, 0)


class Joining(Case):
    def test_a_secret_or_a_token_lets_it_into_its_room(self):
        server = self.serve(WORLD, "--secret-file", self.secret())
        token = subprocess.check_output([harness.program("tripline"), "token", "--role=backend",
                                         "--room=b", "--secret-file", self.secret()], text=True)
        for words, variables in [(["--room=b", "--secret-file", self.secret()], {}),
                                 ([], {"TRIPLINE_TOKEN": token.strip()})]:
            welcome, = self.events(server, "--events=welcome", *words, **variables)
            self.assertEqual(welcome["room"], "b")

        self.cli(server, "--room=c", "--token", token.strip(), "despawn", "entity=shed", status=1)
        self.assertIn('the token is for the room "b", but --room is "c"', self.messages)
        self.cli(server, "--token", token.strip(), "query", "entity=shed")
        self.assertEqual(self.events(server, status=1)[0]["code"], "unauthorized")

    def test_no_server(self):
        server = self.serve(WORLD)
        server.process.send_signal(signal.SIGSTOP)
        self.addCleanup(server.process.send_signal, signal.SIGCONT)
        self.assertEqual(self.cli(server, "--timeout=0.2", "ping", status=1), "")
        self.assertIn("no server answered", self.messages)

    def test_mistakes_on_the_command_line(self):
        server = self.serve(WORLD)
        for words, cause in [("--events=enter,exti", 'did you mean "exit"'),
                             ("--entities=a,", "entities"), ("--format=xml", "text or json"),
                             ("--count=0", "--count"), ("move ann", "KEY=VALUE"), ("{", "JSON"),
                             ("--connect=127.0.0.1:x", "--connect")]:
            self.assertEqual(self.cli(server, *words.split(), status=2), "")
            self.assertIn(cause, self.messages)


class Following(Case):
    def test_filters_and_count(self):
        server = self.serve(WORLD)
        cli = self.start(server, "--events=collider_enter,exit", "--entities=shed", "--count=2")
        server.join(name="ann", pos=[-9, 0, 0]).move(30, 0, 0)
        server.wait(lambda: cli.poll() is not None)
        self.assertEqual([(event["ev"], event["trigger"]) for event in cli.printed()],
                         [("collider_enter", "shed"), ("exit", "shed")])
        self.assertEqual(cli.returncode, 0)

    def test_it_shows_what_blocked_a_player(self):
        server = self.serve("entities: [{name: wall, shape: box, size: [1, 4, 4], solid: true}]")
        cli = self.start(server, "--events=teleported", "--format=text", "--count=1")
        server.join(name="ann", pos=[-3, 0, 0]).move(3, 0, 0)
        server.wait(lambda: cli.poll() is not None)
        self.assertRegex((self.folder / "out").read_text(),
                         r"teleported entity=ann pos=\[-3.* reason=blocked by=wall\n")

    def test_with_a_players_token_it_shows_objects_come_and_go(self):
        server = self.serve(WORLD, "--secret-file", self.secret())
        admin = server.join(token=self.token(role="backend"))
        admin.call("spawn", name="cart", pos=[100, 0, 0], yaw=90, shape="point")
        admin.call("spawn", name="load", parent="cart", pos=[0, 1 / 3, 0])
        watcher = self.start(server, "--token", self.token(sub="ann", pos=[9, 0, 0]), "--count", 2,
                             "--events", "appeared,disappeared", "--format", "text")
        for x in 10, 100:
            admin.call("teleport", entity="cart", pos=[x, 0, 0])
        self.assertEqual(watcher.wait(harness.TIMEOUT), 0)
        pose = ('"pos":[10,0.333,0],"rot":[0,0.707,0,0.707],"yaw":90,"tags":[],'
                '"local_pos":[0,0.333,0],"local_yaw":0,"shape":"point"')
        self.assertEqual([line[8:] for line in (self.folder / "out").read_text().splitlines()], [
            "appeared   entity=cart pos=[10,0,0] rot=[0,0.707,0,0.707] yaw=90 tags=[] shape=point "
            'children=[{"entity":"load","parent":"cart",%s}] inside=[] focused=[]' % pose,
            'disappeared entity=cart children=["load"]'])

    def test_an_action_and_a_ride_are_rounded(self):
        server = self.serve("""
            entities:
              - {name: cart, shape: point, static: false}
              - {name: bob, shape: point, static: false, actions: {wave: {}}}""")
        printed = self.cli(server, "--format", "text",
                           input="act entity=bob name=wave dir=[1,0,1]\n"
                                 "attach entity=bob to=cart pos=[0.12345,0,0]\n")
        self.assertRegex(printed, r" act +entity=bob name=wave .*dir=\[0.707,0,0.707\]")
        self.assertRegex(printed, r" attached +entity=bob .*local_pos=\[0.123,0,0\]")

    def test_filters_hold_from_the_first_tick(self):
        server = self.serve("""
            settings: {tick_rate: 240}
            entities: [{name: porch, shape: sphere, radius: 1, trigger: {stay: true}}]""")
        ann = server.join(name="ann", pos=[0, 0, 0])
        ann.expect("stay")
        for narrowing in "--events=exit", "--entities=bob":
            self.assertEqual(self.events(server, narrowing), [])

    def test_positions_until_interrupted(self):
        server = self.serve(WORLD)
        cli = self.start(server, "--follow", "--positions=30", "--events=moved")
        server.join(name="ann", pos=[9, 0, 9])
        self.assertEqual(server.wait(cli.printed)[0]["pos"], [9, 0, 9])
        cli.send_signal(signal.SIGINT)
        self.assertEqual(cli.wait(harness.TIMEOUT), 0)

    def test_it_follows_across_a_restart_that_changes_the_secret(self):
        flags = ["--data", self.folder / "data", "--secret-file", self.secret()]
        server = self.serve(WORLD, *flags)
        cli = self.start(server, "--follow", "--events=emit", *flags[2:])
        self.cli(server, *flags[2:], "emit", "name=before")
        server.stop()
        flags[3].write_text("n" * 32)
        server = self.serve(WORLD, *flags, "--listen", server.address)
        self.cli(server, *flags[2:], "emit", "name=after")

        def names():
            return [event["name"] for event in cli.printed() if event["ev"] == "emit"]
        server.wait(lambda: "after" in names())
        self.assertEqual(names(), ["before", "after"])

    def test_a_kick_ends_it(self):
        server = self.serve(WORLD, "--secret-file", self.secret())
        backend = server.backend(token=self.token(role="backend"))
        cli = self.start(server, "--follow", "--token", self.token(sub="ann"))
        backend.expect("spawned", entity="ann")
        backend.call("kick", entity="ann", reason="spam")
        self.assertEqual(cli.wait(harness.TIMEOUT), 1)
        self.assertEqual(cli.printed()[-1]["message"], "kicked: spam")

    def test_a_deleted_room_ends_it(self):
        server = self.serve(WORLD, *web.HTTP)
        cli = self.start(server, "--follow", "--room=b")
        web.ask(server, "DELETE", "/v1/rooms/b")
        self.assertEqual(cli.wait(harness.TIMEOUT), 1)
        self.assertEqual(cli.printed()[-1]["code"], "deleted")
        self.assertEqual(web.ask(server, "GET", "/v1/rooms/b/state").status, 404)

    def test_without_follow_a_lost_server_ends_it(self):
        server = self.serve(WORLD)
        cli = self.start(server, "--events=welcome", stdin=subprocess.PIPE)
        self.addCleanup(cli.stdin.close)
        server.stop()
        self.assertEqual(cli.wait(harness.TIMEOUT), 1)


class Printing(Case):
    def test_a_terminal_gets_text_that_cannot_command_it(self):
        server = self.serve(WORLD)
        for variables, kind in [({"NO_COLOR": ""}, "\033[1memit\033[0m"),
                                ({"NO_COLOR": "1"}, "emit")]:
            master, slave = pty.openpty()
            self.cli(server, "emit", "name=門", "data=\033[2J\x9b\n", stdout=slave, TERM="xterm",
                     **variables)
            os.close(slave)
            with open(master, "rb", buffering=0) as terminal:
                self.assertEqual(terminal.readline().decode().lstrip(" 0123456789"),
                                 kind + r'       name=門 data="\u001b[2J\u009b\n"' + "\r\n")

    def test_text_can_be_typed_back_in(self):
        server = self.serve(WORLD)
        for data in "7", 7, "true", "a b", "", "[", "a]", 'a"', "-1", "ann", 0.12345678, {"a": [1]}:
            shown = self.cli(server, "--format=text", "emit", "name=e", f"data={json.dumps(data)}")
            event, = self.events(server, input=shown.lstrip(" 0123456789"))
            self.assertEqual(event["data"], data)

    def test_output_that_cannot_be_written(self):
        server = self.serve(WORLD)
        with open("/dev/full", "w") as full:
            self.cli(server, "emit", "name=e", stdout=full, status=1)
        self.assertIn("No space left", self.messages)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.cli(server, "--follow", "emit", "name=e", stdout=writer)

    def test_the_manual_shows_what_really_happens(self):
        manual = (harness.SOURCE / "docs/command-line.md").read_text(encoding="utf-8")
        server = self.serve(re.search(r"`porch.yaml`:\n\n```yaml\n(.*?)```", manual, re.S)[1])
        steps = re.findall(r"^\$ (tripline-cli .*)\n((?:[^$`].*\n)*)", manual, re.M)
        self.assertEqual(len(steps), 4)
        for command, shown in steps:
            variables = harness.environment(PATH=f"{os.path.dirname(CLI)}:{os.environ['PATH']}",
                                            TRIPLINE_CONNECT=server.address,
                                            TRIPLINE_FORMAT="" if "|" in command else "text")
            printed = subprocess.check_output(command, shell=True, text=True, env=variables)
            self.assertEqual(*(re.sub(r"(?m)^ +\d+", "", text) for text in (printed, shown)))


if __name__ == "__main__":
    unittest.main()
