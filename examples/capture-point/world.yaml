# A hill that a team takes by standing on it unopposed: one point a second, and three to own it.
settings:
  public_vars: [progress, owner]

prefabs:
  player: {tags: [player], shape: capsule, radius: 0.4, height: 1.8, offset: [0, 0.9, 0]}
  red: {joinable: true, tags: [player, red], shape: capsule, radius: 0.4, height: 1.8, offset: [0, 0.9, 0]}
  blue: {joinable: true, tags: [player, blue], shape: capsule, radius: 0.4, height: 1.8, offset: [0, 0.9, 0]}

entities:
  - name: hill
    pos: [0, 2, 0]
    shape: cylinder
    radius: 6
    height: 4
    vars: {progress: 0, owner: nobody}      # progress runs from -3 (blue) to 3 (red)
    trigger:
      tags: [red, blue]
      exit_margin: 0.5                      # dancing on the edge is not leaving

graphs:
  - name: capture
    gates:
      # `since` makes each of these a clock that ticks once a second.
      - name: red_alone
        when: [since >= 1, 'count("hill", "red") > 0', 'count("hill", "blue") == 0']
        auto_reset: true
      - name: blue_alone
        when: [since >= 1, 'count("hill", "blue") > 0', 'count("hill", "red") == 0']
        auto_reset: true
    roots:
      - name: toward_red
        gates: [red_alone]
        do:
          - {op: add, entity: hill, var: progress, value: 1, when: ['entity("hill").vars.progress < 3']}
          - {op: set, entity: hill, var: owner, value: red, when: ['entity("hill").vars.progress == 3']}
      - name: toward_blue
        gates: [blue_alone]
        do:
          - {op: add, entity: hill, var: progress, value: -1, when: ['entity("hill").vars.progress > -3']}
          - {op: set, entity: hill, var: owner, value: blue, when: ['entity("hill").vars.progress == -3']}
