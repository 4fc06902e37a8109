"""The scenario's driver for the Python SDK."""
import asyncio
import dataclasses
import json
import sys

import tripline
from tripline import commands


def given(word, convert=str):
    return None if word == "-" else convert(word)


class DrivenClient:
    def __init__(self, name, address, role, timeout, reconnect, token):
        own = {} if role != "player" else {"name": None if name == "-" else name,
                                           "pos": (-10, 0, 0)}
        self.client = tripline.AsyncClient(
            address.split("+") if "+" in address else address, role=role,
            timeout=None if timeout == "-" else float(timeout), reconnect=float(reconnect),
            token=None if token == "-" else token, **own)
        self.events, self.answers = [], []
        self.tasks = [asyncio.create_task(self.listen())]
        self.press, self.release = self.client.press, self.client.release
        self.leave, self.token = self.client.leave, self.client.set_token

    async def listen(self):
        try:
            async with self.client:
                async for event in self.client:
                    self.events.append(dataclasses.asdict(event) | event.extra)
        except tripline.TriplineError as error:
            assert error.code == self.client.failure.code

    def call(self, command):
        async def wait():
            try:
                answer = (await self.client.call(command)).ev
            except tripline.TriplineError as error:
                answer = error.code
            self.answers.append(answer)
        self.tasks.append(asyncio.create_task(wait()))

    def move(self, *pos):
        self.client.move([*map(float, pos)])

    def turn(self, x, y, z, yaw):
        self.client.move([*map(float, (x, y, z))], float(yaw))

    def press_on(self, target, tick):
        self.client.press(target, seen_tick=given(tick, float))

    def swing(self, target):
        seen = self.client.visible[target]
        self.client.press(target)
        return {"pos": seen.pos, "pose_tick": seen.pose_tick}

    def act(self, name, x, y, z, tick):
        self.client.act(name, given(x) and [*map(float, (x, y, z))], seen_tick=given(tick, float))

    def delay(self, seconds):
        self.client.set_delay(float(seconds))

    def seen_tick(self, target):
        return {"tick": self.client.seen_tick(given(target))}

    def pose_at(self, name, tick):
        pose = self.client.pose_at(name, float(tick))
        return pose and pose._asdict()

    def add_gold(self, entity, amount, key):
        self.call(commands.add(entity=entity, var="gold", value=float(amount),
                               **({} if key == "-" else {"key": key})))

    def spawn(self, name):
        self.call(commands.spawn(name=name, pos=(1.5, 2, -3), tags=["a", "b"], shape="sphere",
                                 radius=0.5, vars={"owner": "Zoë"}, trigger={"id": 7}))

    def subscribe(self, kind, entity):
        self.call(commands.subscribe(events=[kind], entities=[entity]))

    def positions(self, rate):
        self.call(commands.subscribe(positions=float(rate)))

    def poll(self):
        client, events, answers = self.client, self.events, self.answers
        self.events, self.answers = [], []
        return {"events": events, "answers": answers, "state": client.state.name.lower(),
                "failure": client.failure and client.failure.code, "entity": client.entity,
                "epoch": client.epoch, "tick": client.tick, "tick_rate": client.tick_rate,
                "ride": client.ride._asdict(), "inside": client.inside,
                "focused": [focus._asdict() for focus in client.focused],
                "visible": {name: {**each._asdict(), "vars": dict(each.vars), "description": None}
                            for name, each in client.visible.items()}}


async def main():
    clients = {}
    while line := await asyncio.to_thread(sys.stdin.readline):
        request, who, *words = line.split()
        try:
            if request == "join":
                clients[who] = DrivenClient(who, *words)
            answer = request != "join" and getattr(clients[who], request)(*words)
        except tripline.TriplineError as error:
            answer = {"refused": error.code}
        await asyncio.sleep(0)  # Let the call's task send it before the request is answered.
        print(json.dumps(answer or {}), flush=True)


asyncio.run(main())
