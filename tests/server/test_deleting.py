"""Clients that return to a room which was deleted while they were away."""
import tempfile
import unittest

import cluster
import web

WORLD = {"settings": {"reconnect_grace": 60}, "entities": []}


class Returning(cluster.Case):
    def delete_and_return(self, first, choose_next):
        ann, backend = first.join(room="b", name="ann"), first.backend(room="b")
        web.ask(first, "DELETE", "/v1/rooms/b")
        server = choose_next()
        hellos = ({"name": "ann", "resume": ann.welcome["resume"]},
                  {"name": "bob", "incarnation": ann.welcome["incarnation"]},
                  {"role": "backend", "after": 0, "incarnation": backend.welcome["incarnation"]})
        for hello in hellos:
            client = server.connect()
            client.send({"op": "hello", "room": "b", **hello})
            client.expect("error", code="deleted")
        self.assertEqual(web.ask(server, "GET", "/v1/rooms/b/state").status, 404)

        server.wait(lambda: web.ask(server, "PUT", "/v1/rooms/b", WORLD).status == 201)
        for hello in hellos:
            self.assertNotIn("resumed", server.join(room="b", **hello).welcome)

    def test_on_a_lone_server(self):
        server = self.serve(WORLD, *web.HTTP, "--max-rooms", 1)

        def after_another_room_has_reused_its_number():
            server.wait(lambda: web.ask(server, "PUT", "/v1/rooms/c", WORLD).status == 201)
            web.ask(server, "DELETE", "/v1/rooms/c")
            return server
        self.delete_and_return(server, after_another_room_has_reused_its_number)

    def test_after_a_crash_with_a_data_folder(self):
        data = tempfile.TemporaryDirectory()
        self.addCleanup(data.cleanup)
        servers = [self.serve(WORLD, *web.HTTP, "--data", data.name)]

        def restarted():
            servers[-1].crash()
            servers.append(self.serve(WORLD, *web.HTTP, "--data", data.name))
            return servers[-1]

        def after_a_later_deletion():
            web.command(restarted(), "ping", room="c")
            self.assertEqual(web.ask(servers[-1], "DELETE", "/v1/rooms/c").status, 204)
            return restarted()
        self.delete_and_return(servers[0], after_a_later_deletion)

        first = servers[-1].backend(room="b").welcome  # of the room that was made again
        again = restarted().connect()
        again.send({"op": "hello", "room": "b", "role": "backend", "after": first["seq"],
                    "incarnation": first["incarnation"]})
        again.expect("welcome", resumed=True)

    def test_on_another_node(self):
        first, second = self.cluster(WORLD, *web.HTTP, nodes=2).nodes
        self.delete_and_return(first, lambda: first.stop() or second)


if __name__ == "__main__":
    unittest.main()
