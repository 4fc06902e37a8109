# The scenario's players start at x = -10, and walk along x.
settings: {tick_rate: 60, reconnect_grace: 60, actor_vars: [gold], public_vars: [health, __proto__]}
prefabs:
  player: {shape: sphere, radius: 0.4, max_speed: false, interactor: {area: {shape: sphere, radius: 1}}}
  snail: {shape: sphere, radius: 0.4, max_speed: 0.001, joinable: true}
  keg: {shape: point, tags: [wood], vars: {health: 3, secret: 1}, interactable: {single_use: true}}
entities:
  - {name: porch, pos: [0, 0, 0], shape: box, size: [4, 4, 4], trigger: {id: 3}}
  - {name: chest, pos: [1, 0, 0], interactable: {prompt: Öffnen 🗝, index: 5, single_use: true}}
  - {name: hall, pos: [10, 0, 0], shape: box, size: [4, 4, 4], trigger: {}}
  - {name: winch, pos: [10, 0, 0], interactable: {prompt: Wind, hold: 600}}
  - {name: snare, pos: [20, 0, 0], shape: sphere, radius: 1, trigger: {once: true}}
  - {name: cellar, pos: [30, 0, 0], shape: box, size: [4, 4, 4], trigger: {id: 9}}
  - {name: tap, pos: [30, 0, 0], interactable: {hold: 0.05}}
