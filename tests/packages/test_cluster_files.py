"""The cluster's compose file and the fleet: their commands and variables, with loopback's free
ports in the place of their addresses."""
import json
import re
import shutil
import unittest

import jsonschema
import yaml

import broker
import cluster
import fleet_schema
import harness
from outside import DEMO, IMAGE, new_folder, run
from sidecar import Sidecar

DOCKER = harness.SOURCE / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.cluster.yaml").read_text())["services"]
NATS, NODES = ({name: service for name, service in SERVICES.items() if name.startswith(kind)}
               for kind in ("nats-", "node-"))
GAME_SERVER = yaml.safe_load((DOCKER / "fleet.yaml").read_text())["spec"]["template"]["spec"]
POD = GAME_SERVER["template"]["spec"]


def port_of(address):
    return int(address.rpartition(":")[2])


class Case(cluster.Case):
    def setUp(self):
        self.secret = self.world_file("s" * 32)

    def node(self, variables, nats, world=DEMO, **more):
        """A server with the image's variables and these."""
        node = self.serve(world, "--threads", 2, env=IMAGE | variables | more | {
            "TRIPLINE_NATS": nats, "TRIPLINE_HTTP": "127.0.0.1:0",
            "TRIPLINE_SECRET_FILE": str(self.secret)})
        self.assertNotIn("TRIPLINE_", node.log(), "a variable that is no flag")
        return node

    def token(self):
        return run(harness.program("tripline"), "token", "--secret-file", self.secret,
                   "--role", "backend").strip()


class Compose(Case):
    def test_nodes_advertise_what_is_published_and_the_bots_call_it(self):
        for service in NODES.values():
            variables = IMAGE | service["environment"]
            self.assertEqual(service["ports"], [
                f"{variables['TRIPLINE_ADVERTISE']}:{port_of(variables['TRIPLINE_LISTEN'])}/udp",
                f"{variables['TRIPLINE_ADVERTISE_HTTP']}:{port_of(variables['TRIPLINE_HTTP'])}"])
        advertised = [service["environment"]["TRIPLINE_ADVERTISE"] for service in NODES.values()]
        self.assertIn("--connect=" + ",".join(advertised), SERVICES["bots"]["command"])
        published = [port.split(":")[:2] for service in SERVICES.values()
                     for port in service.get("ports", ())]
        self.assertEqual({host for host, _ in published}, {"127.0.0.1"})
        self.assertEqual(len({port for _, port in published}), len(published))

    def start_nats(self):
        """Returns a function that turns the file's URLs into those of these servers."""
        servers = broker.Servers(len(NATS))
        self.addCleanup(servers.release)
        ports = {}
        for server in servers:
            ports |= {f"{server.name}:4222": server.port, f"{server.name}:6222": server.route_port}

        def local(urls):
            return re.sub(r"nats://([^,]+)", lambda url: f"nats://127.0.0.1:{ports[url[1]]}", urls)

        for server in servers:
            source, target, _ = NATS[server.name]["volumes"][1].split(":")
            own = {f"--config={target}": f"--config={DOCKER / source}",
                   "--port=4222": f"--port={server.port}",
                   "--http_port=8222": f"--http_port={server.monitor_port}",
                   "--store_dir=/data": f"--store_dir={server.folder}",
                   "--cluster=nats://0.0.0.0:6222": local(f"--cluster=nats://{server.name}:6222")}
            words = NATS[server.name]["entrypoint"] + NATS[server.name]["command"]
            self.assertLessEqual(set(own), set(words))
            program, *flags = (own.get(word) or local(word) for word in words)
            server.run([shutil.which(program) or f"/usr/sbin/{program}", *flags,
                        "--addr=127.0.0.1"])
        servers.wait_ready()
        return servers, local

    def test_the_bots_play_on_three_nodes_with_three_replicas(self):
        servers, local = self.start_nats()
        nodes = [self.node(variables, local(variables["TRIPLINE_NATS"]), TRIPLINE_ADVERTISE="",
                           TRIPLINE_ADVERTISE_HTTP="", TRIPLINE_LEASE="60")
                 for variables in (service["environment"] for service in NODES.values())]
        program, *flags = SERVICES["bots"]["command"]
        # The first secret signs. Of any other flag, the last wins.
        summary = json.loads(run(
            harness.program(program), f"--secret-file={self.secret}", *flags, "--seconds=0.5",
            f"--world={DEMO}", "--connect", ",".join(node.address for node in nodes), "--json",
            "--allow-unverified"))
        self.assertGreater(summary["redirects"], 0)
        self.assertEqual(servers[0].streams()["tripline-journal"]["config"]["num_replicas"], 3)
        for server in servers:
            self.assertTrue(server.monitor("/jsz")["config"]["sync_always"])


class Fleet(Case):
    def setUp(self):
        super().setUp()
        self.container, = POD["containers"]
        self.variables = {each["name"]: each.get("value") for each in self.container["env"]}

    def test_it_has_the_fields_of_agones_and_kubernetes(self):
        text = (DOCKER / "fleet.yaml").read_text()
        jsonschema.validate(yaml.safe_load(text), fleet_schema.FLEET)
        for right, wrong in ("portPolicy", "policy"), ("mountPath", "path"), ('"2"}', "2}"):
            with self.assertRaises(jsonschema.ValidationError):
                jsonschema.validate(yaml.safe_load(text.replace(right, wrong)), fleet_schema.FLEET)

    def test_its_ports_and_volumes_are_where_the_image_has_them(self):
        variables = IMAGE | self.variables
        self.assertEqual(
            {port["name"]: (port["protocol"], port["containerPort"])
             for port in GAME_SERVER["ports"]},
            {"game": ("UDP", port_of(variables["TRIPLINE_LISTEN"])),
             "http": ("TCP", port_of(variables["TRIPLINE_HTTP"]))})
        mounts = {mount["mountPath"]: mount["name"] for mount in self.container["volumeMounts"]}
        self.assertEqual(set(mounts.values()), {volume["name"] for volume in POD["volumes"]})
        self.assertEqual(set(mounts),
                         {"/etc/tripline", variables["TRIPLINE_SECRET_FILE"].removesuffix("/key")})

    def test_a_game_servers_address_may_be_ipv6(self):
        game, sidecar = self.cluster(DEMO, "--secret-file", self.secret, nodes=1), Sidecar(self)
        sidecar.schedule("2001:db8::1", game=7001, http=7002)
        self.node({"TRIPLINE_DATA": ""}, game.nats.url, **sidecar.env,
                  TRIPLINE_LEASE="60").backend(token=self.token())
        _, answer = game.nodes[0].hello(role="backend", token=self.token())
        self.assertEqual([answer["address"], answer["http"]],
                         ["[2001:db8::1]:7001", "http://[2001:db8::1]:7002"])
        for address in "[2001:db8::1]", "a:b", "a\r\nb", "a" * 256:
            sidecar.schedule(address, game=7001)
            with self.assertRaisesRegex(AssertionError, "must be a host name or an IP address"):
                self.node({"TRIPLINE_DATA": ""}, game.nats.url, **sidecar.env)

    def test_a_pod_gets_ready_is_found_and_follows_its_config_map(self):
        game = self.cluster(DEMO, "--secret-file", self.secret, nodes=1)
        sidecar = Sidecar(self)
        sidecar.schedule("127.0.0.1", **{port["name"]: 7001 + n
                                         for n, port in enumerate(GAME_SERVER["ports"])})
        volume = new_folder(self.addCleanup)

        def project(version, text):  # as Kubernetes does it
            (volume / version).mkdir()
            (volume / version / "world.yaml").write_text(text)
            (volume / "..data_tmp").symlink_to(version)
            (volume / "..data_tmp").replace(volume / "..data")

        project("..1", DEMO.read_text())
        (volume / "world.yaml").symlink_to("..data/world.yaml")
        pod = self.node(self.variables, game.nats.url, volume / "world.yaml", **sidecar.env,
                        TRIPLINE_NODE="tripline-x7k2p", TRIPLINE_LEASE="60")
        pod.wait(lambda: {"/ready", "/health"} <= set(sidecar.taken))

        backend = pod.backend(token=self.token())
        _, answer = game.nodes[0].hello(role="backend", token=self.token())
        self.assertEqual([answer[key] for key in ("ev", "node", "address", "http")],
                         ["redirect", "tripline-x7k2p", "127.0.0.1:7001", "http://127.0.0.1:7002"])

        project("..2", DEMO.read_text().replace("name: well", "name: fountain"))
        pod.wait(lambda: backend.call("query", entity="fountain")["ev"] == "result", "the reload")
        pod.stop()
        self.assertEqual(sidecar.taken[-1], "/shutdown")


if __name__ == "__main__":
    unittest.main()
