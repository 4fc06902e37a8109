# The scenario's players start at x = -10. Everything here is in their view, and moves quickly.
settings: {tick_rate: 60, reconnect_grace: 60, max_rewind: 2}
prefabs:
  player:
    shape: sphere
    radius: 0.4
    max_speed: 30
    interactor: {area: {shape: sphere, radius: 1}}
    actions:
      wave: {cooldown: 600}
      fire: {do: {op: sweep, name: bullet, range: 30, layers: prey, on_hit: {op: emit, name: ouch}}}
  thing: {shape: point, static: false}
entities:
  - {name: looper, prefab: thing, pos: [3, 3, 3], motion: {path: [[0, 0, 0], [2, 0, 0], [2, 1, 2]], speed: 23, wait: [0, 0.11, 0.03], repeat: loop}}
  - {name: guard, prefab: thing, yaw: 30, motion: {path: [[0, 0, 0], [0, 0, 5], [0, 1, 5], [1, 1, 4]], speed: 17, wait: 0.02, repeat: bounce, face: true}}
  - {name: blade, prefab: thing, pos: [1, 2, 3], rot: [0.6, 0, 0, 0.8], motion: {spin: -700}}
  - {name: zone, prefab: thing, pos: [4, 0, 0], scale: 2, motion: {scale_to: [1, 3, 1], scale_seconds: 40}}
  - {name: zone_mark, prefab: thing, parent: zone, pos: [1, 1, 0], yaw: 90}
  - name: wheel
    prefab: thing
    scale: 2
    motion: {path: [[0, 0, 0], [6, 0, 0]], speed: 7, repeat: bounce, spin: 200}
    children:
      - {name: rim, shape: point, pos: [1, 0, 0], rot: [0, 0, 0.6, 0.8], scale: 0.25}
      - {name: piston, shape: point, motion: {path: [[0, 1, 0], [1, 1, 1]], speed: 5, repeat: bounce, face: true}}
  - {name: tower, pos: [0, 0, 9], yaw: 90, scale: 3, children: [{name: vane, shape: point, motion: {path: [[1, 0, 0], [0, 2, 0]], speed: 4, repeat: loop}}]}
  - {name: ferry, prefab: thing, motion: {path: [[-10, 0, 5], [-20, 0, 5]], speed: 5, repeat: bounce, spin: 90}}
  - {name: ferry_bell, parent: ferry, pos: [3, 0, 0], interactable: {}}
  - {name: car, prefab: thing, pos: [-10, 0, -5], yaw: 90, max_speed: 40}
  - {name: wall, pos: [-10, 0, -9], shape: box, size: [20, 4, 1], solid: true}
  - {name: duck, shape: sphere, radius: 0.1, layer: prey, motion: {path: [[-10, 15, -9], [-10, 15, 9]], speed: 9, repeat: bounce}}
