# A small keep, as `./dev demo` plays it. The gate is at the origin, and the yard lies along +x.
settings:
  tick_rate: 30
  # The server has no gravity, so only this low ceiling keeps a cheat from flying over the walls.
  bounds: {min: [-10, 0, -11], max: [35, 1, 21]}
vars: {visits: 0}

prefabs:
  player:
    tags: [player]
    shape: capsule
    radius: 0.4
    height: 1.8
    offset: [0, 0.9, 0]
    interactor: {area: {shape: sphere, radius: 1.5, offset: [0, 0.9, 0]}}
  chest:
    shape: box
    size: [1, 0.6, 0.6]
    offset: [0, 0.3, 0]
    interactable:
      prompt: Open the chest
      single_use: true
      on_interact: [{op: add, entity: $object, var: gold, value: 25}]

entities:
  - {name: road, pos: [-4, 0, 0], yaw: 90, spawn_point: true}

  # The gate is the only gap.
  - name: curtain_wall
    pos: [0, 2, 0]
    solid: true
    shape: union
    parts:
      - {shape: box, size: [1, 4, 9], offset: [0, 0, -6.5]}
      - {shape: box, size: [1, 4, 19], offset: [0, 0, 11.5]}
      - {shape: box, size: [36, 4, 1], offset: [17.5, 0, -11]}
      - {shape: box, size: [36, 4, 1], offset: [17.5, 0, 21]}
      - {shape: box, size: [1, 4, 32], offset: [35, 0, 5]}

  - name: gate
    pos: [0, 1.5, 0]
    shape: box
    size: [1, 3, 4]
    trigger:
      tags: [player]
      on_enter: [{op: add, entity: $world, var: visits, value: 1}]

  - name: courtyard
    pos: [11, 2, 0]
    shape: cylinder
    radius: 8
    height: 4
    trigger: {tags: [player]}

  - {name: yard_chest, prefab: chest, pos: [7, 0, 1]}

  - name: well
    pos: [13, 0.5, -4]
    shape: cylinder
    radius: 0.8
    height: 1
    interactable: {prompt: Draw water, hold: 0.5, cooldown: 3}

  # The armoury's lamp burns while anyone is in the room.
  - name: armoury
    pos: [12, 0, 14]
    yaw: 20
    shape: box
    size: [9, 3, 6]
    offset: [0, 1.5, 0]
    trigger: {tags: [player], activates: lamp, deactivates: lamp}
    connectors: {lamp: armoury_lamp}

  - name: armoury_lamp
    pos: [9.5, 2.5, 14.5]
    controller:
      on_activate: [{op: set, var: lit, value: true}]
      on_deactivate: [{op: set, var: lit, value: false}]

  - {name: armoury_chest, prefab: chest, pos: [14, 0, 14], yaw: 20}

  # The armoury is shut until someone turns the winch.
  - name: armoury_walls
    pos: [12, 1.5, 14]
    yaw: 20
    solid: true
    shape: union
    parts:
      - {shape: box, size: [9.8, 3, 0.4], offset: [0, 0, 3.2]}
      - {shape: box, size: [0.4, 3, 6], offset: [-4.7, 0, 0]}
      - {shape: box, size: [0.4, 3, 6], offset: [4.7, 0, 0]}
      - {shape: box, size: [3.9, 3, 0.4], offset: [-2.95, 0, -3.2]}
      - {shape: box, size: [3.9, 3, 0.4], offset: [2.95, 0, -3.2]}
    children:
      - {name: door, pos: [0, 0, -3.2], solid: true, shape: box, size: [2, 3, 0.2]}
  - name: winch
    pos: [4, 1, 7]
    interactable:
      prompt: Open the armoury
      hold: 1
      single_use: true
      on_interact: [{op: disable, entity: armoury_walls/door}]

  - name: tripwire
    pos: [21, 0.4, 0]
    shape: box
    size: [0.02, 0.02, 6]
    trigger:
      tags: [player]
      on_enter: [{op: emit, name: alarm, audience: all}]

  - name: crypt
    pos: [23, 1.5, 0]
    shape: prism
    points: [[0, -3], [10, -3], [10, 9], [5, 9], [5, 3], [0, 3]]
    height: 3
    trigger: {tags: [player]}

  - {name: crypt_chest, prefab: chest, pos: [30, 0, 1], yaw: 90}

# Once the keep has had its visitors, the guards come whenever the armoury's lamp is lit.
graphs:
  - name: watch
    gates:
      - {name: crowded, when: world.visits >= 5}
      - name: lamp_lit
        when: entity("armoury_lamp").vars.lit
        reset_when: not entity("armoury_lamp").vars.lit
    roots:
      - {name: call_guards, gates: [crowded, lamp_lit], once: true, do: [{op: emit, name: guards}]}
