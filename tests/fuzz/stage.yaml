# Every kind of component, close together, so that almost any command sets something off.
settings:
  tick_rate: 10
  public_vars: [open]
  actor_vars: [gold]
  bounds: {min: [-300, -2, -300], max: [9, 9, 9]}
vars: {open: false}

prefabs:
  player:
    tags: [player]
    shape: capsule
    radius: 0.4
    height: 1.8
    vars: {gold: 1}
    interactor: {area: {shape: sphere, radius: 3, exit_margin: 0.5}, blocked_by: [wall]}
    actions:
      fire:
        cooldown: 0.2
        do: {op: sweep, name: bullet, range: 9, on_hit: {op: add, var: gold, value: -1}}
    children:
      - {name: hand, pos: [0.5, 0, 0], shape: point}
      - {name: foot, pos: [0, -1, 0], shape: sphere, radius: 0.2}

entities:
  - {name: ann, prefab: player, static: false, pos: [-1, 0, 0]}
  - {name: pool, shape: cylinder, radius: 2, height: 2, trigger: {stay: 0.2, exit_margin: 0.5}}
  - name: plate
    pos: [4, 0, 0]
    shape: box
    size: [2, 2, 2]
    trigger: {dwell: 0.1, activates: opens, deactivates: opens}
    connectors: {opens: door}
  - name: door
    controller:
      on_activate: {op: set, entity: $world, var: open, value: true}
      on_deactivate: {op: set, entity: $world, var: open, value: false, delay: 0.2, timer: shut}
  - name: lift
    static: false
    pos: [0, 0, 4]
    shape: box
    size: [3, 0.2, 3]
    children:
      - name: cabin
        shape: prism
        height: 3
        points: [[-1, -1], [1, -1], [0, 0], [1, 1], [-1, 1]]
        trigger:
          tags: [player]
          on_enter: {op: attach, entity: $object, to: lift, mode: walk}
          on_exit: {op: detach, entity: $object, from: lift}
  - name: trap
    pos: [-6, 0, 0]
    shape: sphere
    radius: 1
    trigger: {once: true, on_enter: {op: teleport, entity: $object, pos: [4, 0, 0]}}
  - {name: wall, pos: [1, 0, 1], layer: wall, solid: true, shape: box, size: [0.2, 3, 1]}
  - name: gate
    pos: [3, 0, 0]
    solid: {when: not world.vars.open}
    shape: hull
    points: [[0, -2, -2], [0, -2, 2], [0, 3, 2], [0, 3, -2]]
  - {name: guard, pos: [2, 0, 1], trigger: {sight: true, area: {shape: sphere, radius: 4}}}
  - name: rat
    shape: sphere
    radius: 0.3
    interactable: {}
    motion: {path: [[-3, 0, -2], [3, 0, -2]], speed: 9, wait: 0.15, repeat: bounce, face: true}
  - {name: blade, pos: [-3, 0, 2], shape: box, size: [3, 1, 0.1], trigger: {}, motion: {spin: 500}}
  - {name: start, pos: [-2, 0, 0], spawn_point: true}
  - name: chest
    pos: [0, 0, 1]
    interactable:
      hold: 0.2
      once_per_object: true
      on_interact: {op: add, entity: $object, var: gold, value: 5}
  - {name: coin, pos: [6, 0, 0], interactable: {auto: true, destroy: true}}
  - {name: lever, pos: [2, 0, 2], interactable: {cooldown: 0.3, delay: 0.1, priority: 1}}

graphs:
  - name: vault
    gates: [{name: key, when: [world.vars.open], reset_when: [not world.vars.open]}]
    roots: [{name: opens, gates: [key], once: true, do: {op: enable, entity: trap}}]
  - name: quest
    run: call
    per: player
    gates: [{name: key, auto_reset: true}]
    roots: [{name: pays, gates: [key], do: {op: restart, entity: chest}}]
