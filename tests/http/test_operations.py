"""Metrics, health and logs."""
import datetime
import json
import re
import resource
import shutil
import signal
import subprocess
import unittest

import fixture
import harness
import web


class Metrics(fixture.Case):
    @unittest.skipUnless(shutil.which("promtool"), "`./dev test` fetches promtool")
    def test_metrics_pass_promtool_and_are_all_in_the_manual(self):
        self.start()
        text = self.ask("GET", "/metrics").body
        check = subprocess.run(["promtool", "check", "metrics"], input=text, text=True,
                               capture_output=True)
        self.assertEqual(check.returncode, 0, check.stderr)
        manual = (harness.SOURCE / "docs/server.md").read_text()
        self.assertEqual(set(re.findall(r"# TYPE (\w+)", text)),
                         set(re.findall(r"`(tripline_(?!cluster)\w+)", manual)))

    def test_metrics_count_rooms_clients_and_refusals(self):
        server = self.start("--threads", 2)
        players = [server.join(room=room, pos=fixture.HALL) for room in ("main", "b", "b")]
        for player in players:
            player.expect("focus", object=player.welcome["entity"])
        duplicate = server.connect()
        duplicate.send({"op": "hello", "name": "hall"})
        duplicate.wait_closed()
        self.ask("GET", "/nothing")
        now = web.metrics(server)
        self.assertEqual([now[name] for name in (
            "rooms", "players", "clients", "events_total", 'refusals_total{code="duplicate_name"}',
            'http_answers_total{status="4xx"}')], [2, 3, 3, 12, 1, 1])
        self.assertEqual(now['tick_seconds_bucket{le="+Inf"}'], now["tick_seconds_count"])
        self.assertGreater(now["tick_seconds_sum"], 0)
        players[0].close()
        server.wait(lambda: web.metrics(server)["players"] == 2)

    def test_a_full_disk_shows_in_health_and_metrics(self):
        server = self.start(*self.with_data)
        backend = server.backend()

        def limit_files(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE,
                             (size, resource.RLIM_INFINITY))

        limit_files(4000)
        backend.send({"op": "emit", "name": "bell"})
        backend.expect("error", code="storage")
        self.refused(self.ask("GET", "/healthz"), 503, "storage")
        self.refused(self.ask("POST", "/v1/rooms/main/commands", {"op": "ping"}), 503, "storage")
        self.refused(self.ask("PUT", "/v1/rooms/main", fixture.world()), 503, "storage")
        now = web.metrics(server)
        self.assertEqual(now["storage_paused"], 1)
        self.assertGreater(now["storage_lag_seconds"], 0)
        self.assertGreater(now['queue_bytes{queue="disk"}'], 0)
        limit_files(resource.RLIM_INFINITY)
        backend.expect("emit")
        self.assertEqual(self.ask("GET", "/healthz").body, {"status": "ok"})


class Logs(fixture.Case):
    def log_of_a_failed_reload(self, *flags):
        path = self.world_file(fixture.world())
        server = self.start(*flags, level=path)
        self.command("ping", room="a%22%5Cb")
        server.process.send_signal(signal.SIGHUP)
        path.write_text('entities: [{name: "é", shap: box}]')
        server.process.send_signal(signal.SIGHUP)
        server.wait(lambda: "old world" in server.log())
        return server.log()

    def test_json_is_an_object_a_line(self):
        log = self.log_of_a_failed_reload("--log-format", "json", "--log-level", "debug")
        lines = [json.loads(line) for line in log.splitlines() if "running late" not in line]
        self.assertRegex(lines[0]["message"], r'^POST "/v1/rooms/a.*b/commands": 200')
        self.assertEqual((lines[0]["level"], lines[-1]["level"]), ("debug", "error"))
        self.assertTrue(any("world.yaml:1:" in line["message"] for line in lines))
        now = datetime.datetime.now(datetime.timezone.utc)
        time = datetime.datetime.strptime(lines[0]["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
        self.assertLess(abs((now - time).total_seconds()), 600)

    def test_what_is_below_the_level_is_left_out(self):
        log = self.log_of_a_failed_reload("--log-level", "error")
        self.assertNotRegex(log, "POST|nothing has changed")


if __name__ == "__main__":
    unittest.main()
