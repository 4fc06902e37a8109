# A portcullis that is up while both plates are weighed down, and drops a second after they are not.
settings:
  public_vars: [down, raised]

prefabs:
  player: {tags: [player, heavy], shape: capsule, radius: 0.4, height: 1.8, offset: [0, 0.9, 0]}
  crate: {tags: [heavy], shape: box, size: [1, 1, 1], offset: [0, 0.5, 0]}

  plate:
    shape: box
    size: [1.5, 0.2, 1.5]
    trigger: {tags: [heavy]}
    controller:                   # told of the first to step on and the last to step off
      on_activate: [{op: set, var: down, value: true}]
      on_deactivate: [{op: set, var: down, value: false}]

entities:
  - {name: west, prefab: plate, pos: [-5, 0, 0]}
  - {name: east, prefab: plate, pos: [5, 0, 0]}
  - {name: crate, prefab: crate, pos: [-5, 0, -4], static: false}
  - {name: portcullis, pos: [0, 0, 8], vars: {raised: false}}

graphs:
  - name: winch
    gates:
      - name: both
        when: [entity("west").vars.down, entity("east").vars.down]
        reset_when: [not (entity("west").vars.down and entity("east").vars.down)]
    roots:
      # This runs in every tick while the gate is triggered, and so keeps putting off the drop.
      - name: hold_up
        gates: [both]
        do:
          - {op: set, entity: portcullis, var: raised, value: true}
          - {op: set, entity: portcullis, var: raised, value: false, delay: 1, timer: drop}
