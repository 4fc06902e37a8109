"""Prints how smoothly the inspector's page runs in large rooms. It takes about three minutes.

    ./dev frames [-k moving]
    TRIPLINE_BIN=other/bin ./dev frames
"""
import random

import browser

SECONDS = 3
ZOOM_STEPS = {"whole room": 0, "zoomed x2.7": 3, "zoomed x5.4": 5, "zoomed x15": 8}

# Gives the map one input in each frame, and returns the times between frames.
PLAY = """
const [seconds, action, done] = arguments, map = document.getElementById("map"), times = [];
const inputs = {
  pan: (way) => new KeyboardEvent("keydown", {key: way > 0 ? "ArrowRight" : "ArrowLeft"}),
  zoom: (way) => new WheelEvent("wheel", {deltaY: -10 * way, clientX: 700, clientY: 350}),
  hover: () => new PointerEvent("pointermove",
    {isPrimary: true, clientX: 400 + times.length * 7 % 600, clientY: 350}),
};
requestAnimationFrame(function frame(now) {
  if (now - times[0] >= seconds * 1000 && times.length % 10 === 0)
    return done([...times.slice(1), now].map((time, i) => time - times[i]));
  if (inputs[action]) map.dispatchEvent(inputs[action](times.length % 10 < 5 ? 1 : -1));
  times.push(now);
  requestAnimationFrame(frame);
});
"""
SHAPES = [{"shape": "box", "size": [5, 2, 3]}, {"shape": "sphere", "radius": 2},
          {"shape": "prism", "height": 2, "points": [[0, 0], [5, 0], [5, 5], [3, 5], [3, 2]]}]


def scattered(count, rng):
    return [[rng.uniform(0, 1000), 0, rng.uniform(0, 700)] for _ in range(count)]


def triggers(count):
    rng = random.Random(1)
    return [{"name": f"zone{n}", "pos": pos, "yaw": rng.uniform(0, 360), "trigger": {},
             "tags": ["red", "blue"][n % 2], **rng.choice(SHAPES)}
            for n, pos in enumerate(scattered(count, rng))]


def walls(count):
    rng, columns = random.Random(2), round(count ** 0.5 * 1.2)
    side = 1000 / columns
    return [{"name": f"wall{n}", "pos": [n % columns * side, 0, n // columns * side],
             "yaw": rng.choice([0, 90]), "shape": "box", "size": [side, 3, 0.4],
             "offset": [side / 2, 0, 0], "solid": True} for n in range(count)]


def patrols(count):
    """Each arrives at an end of its path every five seconds or so, which is an event."""
    rng = random.Random(3)
    return [{"name": f"guard{n}", "tags": ["red", "blue"][n % 2], "shape": "sphere", "radius": 1,
             "motion": {"path": [[x, 0, z], [x + rng.uniform(5, 15), 0, z + rng.uniform(-5, 5)]],
                        "speed": 2, "repeat": "bounce", "face": True}}
            for n, (x, _, z) in enumerate(scattered(count, rng))]


class Frames(browser.Case):
    def test_triggers(self):
        self.measure_all("10,000 triggers", triggers(10_000))

    def test_solids(self):
        self.measure_all("5,000 triggers and 5,000 walls", triggers(5000) + walls(5000))

    def test_moving(self):
        self.measure_all("10,000 moving bodies, 2,000 events a second", patrols(10_000))

    def test_large_level(self):
        self.load("30,000 walls", walls(30_000))
        for action in "pan", "zoom":
            self.measure("whole room", action)

    def load(self, title, entities):
        self.open({"entities": entities})
        self.expect("#entity-count", f"{len(entities):,}")
        self.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        self.driver.execute_async_script(PLAY, SECONDS, "pan")  # to warm up
        print(f"\n{title:46}frames/s  95% within   worst   CPU a frame")

    def measure_all(self, title, entities):
        self.load(title, entities)
        for name, steps in ZOOM_STEPS.items():
            self.type("f", "+" * steps)
            for action in "rest", "pan", "zoom":
                self.measure(name, action)
        self.type("f")
        self.measure("whole room", "hover")
        self.fill("#search", "red 1")
        for action in "pan", "zoom":
            self.measure("whole room, with a search", action)

    def measure(self, name, action):
        before = self.busy_ms()
        gaps = sorted(self.driver.execute_async_script(PLAY, SECONDS, action))
        print(f"  {name + ', ' + action:44}{1000 * len(gaps) / sum(gaps):8.0f}"
              f"{gaps[len(gaps) * 95 // 100]:9.0f} ms{gaps[-1]:5.0f} ms"
              f"{(self.busy_ms() - before) / len(gaps):11.1f} ms", flush=True)

    def busy_ms(self):
        """The CPU time of the page's main thread, which other programs affect little."""
        metrics = self.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")


if __name__ == "__main__":
    browser.main()
