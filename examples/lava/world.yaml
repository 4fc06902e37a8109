# A floor of lava that burns twice a second, boots that protect for a while, and a respawn.
settings:
  actor_vars: [health]

prefabs:
  player:
    tags: [player]
    shape: capsule
    radius: 0.4
    height: 1.8
    offset: [0, 0.9, 0]
    vars: {health: 100}
    interactor: {area: {shape: sphere, radius: 1}}

entities:
  - name: lava
    shape: prism
    points: [[0, -5], [20, -5], [20, 5], [12, 5], [12, 0], [8, 0], [8, 5], [0, 5]]
    height: 0.2
    trigger:
      tags: [player]
      when: [not object.tags.fireproof]
      recheck: true               # so that the boots can wear off in the middle of it
      stay: 0.5
      on_stay:
        - {op: add, var: health, value: -40}
        - {op: teleport, pos: [-10, 0, 0], when: [object.vars.health <= 0]}
        - {op: set, var: health, value: 100, when: [object.vars.health <= 0]}

  - name: boots
    pos: [-4, 0, 0]
    interactable:
      auto: true                  # walking over them is enough
      cooldown: 10
      on_interact:
        - {op: tag, entity: $object, tag: fireproof}
        # Being named, the timer starts again if they are taken a second time.
        - {op: untag, entity: $object, tag: fireproof, delay: 2, timer: boots}
