settings: {tick_rate: 60}
prefabs:
  player:
    tags: [player]
    shape: sphere
    radius: 0.5
    vars: {gold: 0}
    interactor: {area: {shape: sphere, radius: 2}}
    children: [{name: hand, pos: [0.5, 0, 0]}]
  lamp: {shape: point, vars: {lit: false}}
entities:
  - {name: hall, shape: box, size: [10, 10, 10], trigger: {}}
  - name: chest
    pos: [0, 0, 1]
    interactable:
      single_use: true
      on_interact: {op: add, entity: $world, var: looted, value: 1}
  - {name: shrine, pos: [1, 0, 0], interactable: {once_per_object: true}}
  - name: lever
    pos: [0, 1, 0]
    interactable:
      cooldown: 3600
      on_interact:
        - {op: emit, name: fuse, delay: 2}
        - {op: add, entity: $object, var: gold, value: 5, delay: 3600, timer: wage}
  - {name: key, pos: [-1, 0, 0], interactable: {destroy: true}}
graphs:
  - name: greeter
    per: player
    gates: [{name: here, when: 'object.vars.gold == 0'}]
    roots: [{name: greet, gates: [here], once: true, do: {op: emit, name: greeted}}]
