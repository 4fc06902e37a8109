"""The tests that every SDK must pass among fake nodes, which refuse, disagree, reorder events or
are dead."""
import itertools

import drivers
import scenario
import fake_nodes
from fake_nodes import refusal, welcome


class Failover(scenario.Fixture):
    """Each test also starts a real server, as a target for redirects and for its `wait`."""

    def nodes(self, count):
        self.start()
        nodes = fake_nodes.FakeNodes(count, self.websocket)
        self.addCleanup(nodes.close)
        self.to_server = fake_nodes.redirect(self.server.address, self.server.http)
        return nodes

    def dead_node(self):
        node = fake_nodes.Dead()
        self.addCleanup(node.close)
        return node

    def test_it_tries_each_node_that_cannot_take_it(self):
        nodes = self.nodes(4)
        nodes.script = iter([*([refusal(code)] for code in ("full", "shutdown", "storage")),
                             [self.to_server]])
        self.player("ann", address=self.listed(nodes, "+"))
        self.assertCountEqual([node for node, _ in nodes.received], nodes)

    def test_a_first_join_that_no_node_takes_fails_with_the_cause(self):
        nodes = self.nodes(3)
        garbled = fake_nodes.redirect(7, f"{nodes[0].http}/x")
        for answer, failure, tries in [(refusal("full"), "full", 3),
                                       (refusal("unauthorized"), "unauthorized", 1),
                                       (fake_nodes.redirect("nowhere"), "malformed", 3),
                                       (garbled, "malformed", 3)]:
            nodes.script, nodes.received = itertools.repeat([answer]), []
            self.expect_close(self.connect(f"{failure}{answer.get('address')}",
                                           address=self.listed(nodes)),
                              failure)
            self.assertEqual(len(nodes.received), tries)

    def test_a_kick_is_final_if_only_its_error_or_only_its_close_code_arrives(self):
        nodes = self.nodes(2)
        for code, status in ("kicked", 29), ("banned", 30):
            for ending in refusal(code), fake_nodes.hang_up(status):
                name = code + ending["ev"][0]
                nodes.script, nodes.received = iter([welcome(name), [ending]]), []
                client = self.connect(name, address=self.listed(nodes))
                self.expect(client, f"welcome {name}", "snapshot")
                client.do("press")
                self.expect_close(client, code)
                self.assertEqual([message["op"] for _, message in nodes.received],
                                 ["hello", "interact"])

    def test_a_redirect_to_a_dead_owner_leads_back_to_the_list(self):
        nodes = self.nodes(1)
        nodes.script = iter([[self.dead_node().redirect()], [self.to_server]])
        # The test would time out if the client waited this long for the dead node.
        self.player("ann", address=self.listed(nodes), token="once", timeout=600)
        (_, first), (_, second) = nodes.received
        self.assert_has(first, name="ann", token="once")
        self.assertEqual(first, second)

    def test_nodes_may_disagree_for_a_while_but_not_for_ever(self):
        nodes = self.nodes(2)
        loop = [[nodes[1].redirect()], [nodes[0].redirect()]]
        nodes.script = iter([*loop * 6, [self.to_server]])
        self.player("ann", address=self.listed(nodes[:1]))
        nodes.script, nodes.received = itertools.cycle(loop), []
        self.expect_close(self.connect("bob", address=self.listed(nodes[:1]), timeout=1),
                          "redirect")
        self.assertLessEqual(len(nodes.received), 4 * 8)

    def test_a_handover_brings_a_token_which_may_have_gone_stale(self):
        nodes = self.nodes(2)
        nodes.script = iter([welcome("ann"), [nodes[1].redirect(token="pass")],
                             [refusal("unauthorized")], welcome("ann")])
        ann = self.connect("ann", address=self.listed(nodes[:1]), token="own")
        self.expect(ann, "welcome ann", "snapshot")
        ann.do("move", 3, 0, 0)
        ann.do("release")
        self.expect(ann, "error network", "welcome ann", "snapshot")
        self.assertEqual([(node, hello["token"], hello["pos"], hello.get("resume"))
                          for node, hello in nodes.received[2:]],
                         [(nodes[1], "pass", [3, 0, 0], None), (nodes[1], "own", [3, 0, 0], None)])

    def test_it_gives_up_on_a_new_owner_that_refuses_it(self):
        nodes = self.nodes(2)
        for name, reconnect, failure in ("ann", 0.3, "unauthorized"), ("bob", 0, "redirect"):
            nodes.script = itertools.chain([[*welcome(name), nodes[1].redirect()]],
                                           itertools.repeat([refusal("unauthorized")]))
            self.expect_close(self.connect(name, address=self.listed(nodes[:1]),
                                           reconnect=reconnect),
                              failure)

    def test_with_another_node_to_go_to_it_times_out_sooner(self):
        nodes = self.nodes(1)
        nodes.script = itertools.repeat([refusal("full")])
        alone = self.player("alone", timeout="-")
        ann = self.player("ann", timeout="-", address=f"{self.proxy.address},{self.listed(nodes)}")
        nodes.script = iter([welcome("ann")])
        self.proxy.cut()
        self.expect(ann, "error network", "welcome ann")
        self.assert_has(alone.view, state="joined")

    def test_positions_that_are_out_of_order_are_ignored(self):
        def event(kind, tick, entity, x):
            return {"ev": kind, "tick": tick, "entity": entity, "pos": [x, 0, 0], "yaw": 0}

        nodes, relations = self.nodes(1), {"inside": [], "focused": []}
        nodes.script = iter([[
            *welcome("ann"), event("moved", 5, "nobody", 1),
            event("appeared", 5, "bob", 2) | relations, event("moved", 4, "bob", 3),
            event("appeared", 5, "cat", 4) | relations, event("moved", 8, "cat", 5),
            event("moved", 7, "cat", 6), event("configured", 6, "cat", 7) | {"tags": ["wet"]}]])
        ann = self.connect("ann", address=self.listed(nodes))
        self.until(lambda: "configured cat *" in map(scenario.summarize, ann.events))
        self.assert_sees(ann, "bob", "cat")
        self.assert_object(ann, "bob", pos=[2, 0, 0])
        self.assert_object(ann, "cat", pos=[5, 0, 0], tags=["wet"])

    def test_a_bad_list_is_refused(self):
        nodes = [self.dead_node() for _ in range(33)]
        one, lost = self.listed(nodes[:1]), drivers.Client(self.driver, "lost")
        self.assertEqual([lost.attempt("join", address, "player", 1, 1, "-")
                          for address in (f"{one}+nowhere", f"{one}+", self.listed(nodes))],
                         ["bad_value", "bad_value", "limit"])
