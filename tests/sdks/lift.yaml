# The guides' examples walk along x from the origin, across this lift.
prefabs: {player: {shape: sphere, radius: 0.4, max_speed: 8}}
entities:
  - {name: wall, pos: [0, 0, 1], shape: box, size: [30, 9, 1], solid: true}
  - name: lift
    motion: {path: [[2, 0, 0], [2, 0.5, 0]], speed: 1, repeat: bounce}
    trigger:
      area: {shape: box, size: [1, 4, 3]}
      on_enter: {op: attach, to: $self, mode: walk}
      on_exit: {op: detach, from: $self}
