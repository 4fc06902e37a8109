# A sprint through three gates, which count only in order. They are 10 cm thick; moves are swept,
# so no car is too fast for them.
settings:
  audience: all   # every driver follows the whole race
  actor_vars: [passed]
  public_vars: [winner]

prefabs:
  player:
    tags: [car]
    shape: box
    size: [2, 1.2, 4]
    vars: {passed: 0}

  gate:
    shape: box
    size: [12, 6, 0.1]
    trigger:
      tags: [car]
      when: [object.vars.passed == self.vars.number - 1]
      on_enter:
        - {op: set, var: passed, value: {lua: self.vars.number}}

entities:
  - {name: bridge, prefab: gate, pos: [0, 0, 100], vars: {number: 1}}
  - {name: tunnel, prefab: gate, pos: [0, 0, 200], vars: {number: 2}}
  - name: finish
    prefab: gate
    pos: [0, 0, 300]
    vars: {number: 3}
    trigger:
      on_enter:
        - {op: set, var: passed, value: 3}
        # Crossings are applied in order of time, which decides a photo finish within one tick.
        - {op: set, entity: $world, var: winner, value: {lua: object}, when: [not world.winner]}
