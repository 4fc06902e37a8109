"""What the .deb and the image pass to the programs. `./dev outside` runs the packages."""
import re
import unittest

import yaml

import harness
import namespace
import web
from outside import DEMO, IMAGE, new_folder, run


class Settings(harness.Case):
    def test_each_variable_is_a_flag_of_the_server(self):
        usage = run(harness.program("tripline"), "serve", "--help")
        flags = re.findall(r"^  --([\w-]+)", usage, re.M)
        variables = {"TRIPLINE_" + flag.upper().replace("-", "_") for flag in flags}
        variables.add("TRIPLINE_SECRET_FILE_2")  # the flag's second use
        for name in "cmake/debian/tripline.env", "docker/Dockerfile", "docker/healthcheck.sh":
            used = set(re.findall(r"TRIPLINE_\w+", (harness.SOURCE / name).read_text()))
            self.assertTrue(used)
            self.assertEqual(used - variables, set(), name)

    def test_plaintext_is_allowed_only_behind_ports_that_are_published_on_loopback(self):
        for name in "compose.yaml", "compose.cluster.yaml":
            services = yaml.safe_load((harness.SOURCE / "docker" / name).read_text())["services"]
            ports = [port for service in services.values() for port in service.get("ports", ())
                     if "TRIPLINE_ALLOW_PLAINTEXT" in service.get("environment", ())]
            self.assertEqual({port.split(":")[0] for port in ports}, {"127.0.0.1"})
        for name in "docker/Dockerfile", "docker/fleet.yaml", "cmake/debian/tripline.env":
            self.assertNotIn("ALLOW_PLAINTEXT", (harness.SOURCE / name).read_text())

    def serve_as_the_image(self, **more):
        """Runs the health check too."""
        variables = IMAGE | {"TRIPLINE_SECRET_FILE": str(self.world_file("s" * 32)),
                             "TRIPLINE_DATA": ""} | more
        server = self.serve(DEMO, "--listen", variables["TRIPLINE_LISTEN"], env=variables)
        run(harness.SOURCE / "docker/healthcheck.sh", **variables)
        return server

    @namespace.isolated(namespace.IPV4, namespace.IPV6)
    def test_a_published_port_serves_the_inspector_only_with_the_compose_files_variables(self):
        compose = yaml.safe_load((harness.SOURCE / "docker/compose.yaml").read_text())
        for variables, status in ({}, 403), (compose["services"]["server"]["environment"], 200):
            server = self.serve_as_the_image(**variables)
            for server.http in f"{namespace.IPV4}:8080", f"[{namespace.IPV6}]:8080":
                self.assertEqual(web.ask(server, "GET", "/").status, status)
            server.stop()

    @namespace.isolated()
    def test_the_health_check_finds_the_server_at_any_address(self):
        cert, key = web.certificate(new_folder(self.addCleanup), "game")
        self.serve_as_the_image(TRIPLINE_HTTP="[::1]:8443", TRIPLINE_TLS_CERT=str(cert),
                                TRIPLINE_TLS_KEY=str(key)).stop()
        run(namespace.IP, "address", "delete", "::1/128", "dev", "lo")
        self.serve_as_the_image().stop()
        with self.assertRaisesRegex(AssertionError, "status 1"):
            run(harness.SOURCE / "docker/healthcheck.sh", **IMAGE)

    def test_the_compose_files_bots_play(self):
        secret = new_folder(self.addCleanup) / "secret"
        secret.write_text("s" * 32)
        compose = yaml.safe_load((harness.SOURCE / "docker/compose.yaml").read_text())
        program, *flags = compose["services"]["bots"]["command"]
        # The first secret signs. Of any other flag, the last wins.
        run(harness.program(program), f"--secret-file={secret}", *flags, "--seconds=0.5",
            "--allow-unverified", f"--world={DEMO}",
            "--connect", self.serve(DEMO, "--secret-file", secret).address)


if __name__ == "__main__":
    unittest.main()
