# The places, shapes and prompts come from dungeon.tscn, and each export merges them in.
# The rules are written here: the commands under `on_...`, and the graph.
settings:
  reconnect_grace: 10
  public_vars: [gold]
  remember: false
  bounds: {min: [-10, -0.5, -17], max: [29, 4.5, 5]}
prefabs:
  player:
    shape: capsule
    radius: 0.4
    height: 1.7
    offset: [0, 0.85, 0]
    max_speed: 15
    interactor:
      area: {shape: sphere, radius: 1.5, offset: [0, 0.85, 0]}
    tags: [player]
    vars: {gold: 0}
entities:
  - name: Floors
    shape: union
    parts:
      - {shape: box, size: [22.5, 1, 9], offset: [5.75, -0.5, 0]}
      - {shape: box, size: [15, 1, 12], offset: [-2, -0.5, -10.5]}
      - {shape: box, size: [8.5, 4, 9], offset: [24.25, 1, 0]}
    solid: true
  - name: Walls
    shape: union
    parts:
      - {shape: box, size: [0.5, 7, 8], offset: [-5.25, 3.5, 0]}
      - {shape: box, size: [23, 7, 0.5], offset: [6, 3.5, 4.25]}
      - {shape: box, size: [8.25, 7, 0.5], offset: [-5.375, 3.5, -4.25]}
      - {shape: box, size: [16.25, 7, 0.5], offset: [9.375, 3.5, -4.25]}
      - {shape: box, size: [0.5, 7, 11.5], offset: [-9.25, 3.5, -10.25]}
      - {shape: box, size: [15, 7, 0.5], offset: [-2, 3.5, -16.25]}
      - {shape: box, size: [0.5, 7, 11.5], offset: [5.25, 3.5, -10.25]}
      - {shape: box, size: [0.5, 7, 2.9], offset: [5.25, 3.5, -2.55]}
      - {shape: box, size: [0.5, 7, 2.9], offset: [5.25, 3.5, 2.55]}
      - {shape: box, size: [0.5, 7, 2], offset: [17.25, 3.5, -3]}
      - {shape: box, size: [0.5, 7, 2], offset: [17.25, 3.5, 3]}
      - {shape: box, size: [3, 7, 0.5], offset: [18.5, 3.5, -1.75]}
      - {shape: box, size: [3, 7, 0.5], offset: [18.5, 3.5, 1.75]}
      - {shape: box, size: [0.5, 4, 2.5], offset: [20.25, 5, -2.75]}
      - {shape: box, size: [0.5, 4, 2.5], offset: [20.25, 5, 2.75]}
      - {shape: box, size: [8.5, 4, 0.5], offset: [24.25, 5, -4.25]}
      - {shape: box, size: [0.5, 4, 8], offset: [28.25, 5, 0]}
      - {shape: box, size: [8.5, 4, 0.5], offset: [24.25, 5, 4.25]}
      - {shape: box, size: [1.4, 7, 1.4], offset: [-4, 3.5, -10.2]}
      - {shape: box, size: [1.4, 7, 1.4], offset: [0, 3.5, -10.2]}
      - {shape: box, size: [0.7, 0.7, 0.7], offset: [-2, 0.35, -15.25]}
      - {shape: cylinder, radius: 0.35, height: 1.4, offset: [11.25, 0.7, 0]}
    solid: true
  - name: Start
    pos: [-2, 0, 1]
    yaw: 180
    spawn_point: true
  - name: Start2
    pos: [-0.5, 0, 2.2]
    yaw: 180
    spawn_point: true
  - name: Start3
    pos: [-3, 0, -1]
    yaw: 180
    spawn_point: true
  - name: Start4
    pos: [1, 0, 1]
    yaw: 180
    spawn_point: true
  - name: Checkpoint
    pos: [3.5, 0, 0]
  - name: Everywhere
    pos: [9.5, 3, -6]
    shape: box
    size: [41, 10, 24]
    trigger: {tags: [player]}
  - name: Hall
    pos: [-0.25, 1.5, 0.25]
    shape: box
    size: [9.5, 3, 7.5]
    trigger: {tags: [player]}
  - name: Barracks
    pos: [-2, 1.5, -10.5]
    shape: box
    size: [14, 3, 11]
    trigger: {tags: [player]}
  - name: Gauntlet
    pos: [11.25, 1.5, 0]
    shape: box
    size: [10.5, 3, 8]
    trigger: {tags: [player]}
  - name: Vault
    pos: [24.5, 4.5, 0]
    shape: box
    size: [7, 3, 8]
    trigger: {tags: [player]}
  - name: Key
    pos: [-2, 1.15, -15.25]
    shape: box
    size: [0.92, 0.1, 0.4]
    offset: [-0.02, 0, 0]
    interactable:
      prompt: "Take the key"
      on_interact:
        - {op: tag, entity: $object, tag: key}
        - {op: emit, entity: $object, name: key}
        - {op: disable}
  - name: Guard
    pos: [-6.5, 0, -7.3]
    yaw: 180
    shape: capsule
    radius: 0.5
    height: 2
    offset: [0, 1, 0]
    trigger:
      tags: [player]
      on_enter: &arrest
        - {op: untag, tag: key}
        - {op: emit, entity: $object, name: caught}
        - {op: teleport, pos: {lua: entity("Start").pos}}
    motion:
      path: [[-6.5, 0, -7.3], [2.5, 0, -7.3], [2.5, 0, -13.1], [-6.5, 0, -13.1]]
      speed: 2.2
      wait: 0.7
      repeat: loop
      face: true
    audience: all
  - name: Guard/Sight
    parent: Guard
    yaw: 180
    shape: hull
    points: [[0, 0, 0], [-1.8, 0, -3.6], [1.8, 0, -3.6], [0, 2, 0], [-1.8, 2, -3.6], [1.8, 2, -3.6]]
    trigger: {tags: [player], sight: true, dwell: 0.25, on_enter: *arrest}
  - name: Door
    pos: [5.25, 0, 0]
    shape: box
    size: [0.3, 7, 2.2]
    offset: [0, 3.5, 0]
    solid: true
    interactable:
      prompt: "Unlock the door"
      hold: 1
      when: [object.tags.key]
      on_interact:
        - {op: untag, entity: $object, tag: key}
        - {op: emit, entity: $object, name: door}
        - {op: disable}             # which opens the way
  - name: Blade
    pos: [11.25, 0.8, 0]
    shape: box
    size: [7.7, 0.1, 0.3]
    trigger:
      tags: [player]
      on_enter:
        - {op: emit, entity: $object, name: cut}
        - {op: teleport, pos: {lua: entity("Checkpoint").pos}}
    motion: {spin: 70}
    audience: all
  - name: Plates
    shape: union
    parts:
      - {shape: box, size: [1.1, 0.5, 1.1], offset: [6.7, 0.25, 2.9]}
      - {shape: box, size: [1.1, 0.5, 1.1], offset: [15.8, 0.25, -2.9]}
    trigger:
      tags: [player]
      on_enter: {op: configure, entity: Blade, motion: {spin: 0}}
      on_empty: {op: configure, entity: Blade, motion: {spin: 70}}
  - name: Lift
    pos: [18.5, 0, 0]
    shape: box
    size: [2.96, 4, 2.96]
    offset: [0, -2, 0]
    solid: true
    motion:
      path: [[18.5, 0, 0], [18.5, 3, 0]]
      speed: 1.5
      wait: 2
      repeat: bounce
    trigger:
      area: {shape: box, size: [2.96, 2.5, 2.96], offset: [0, -0.75, 0]}
      tags: [player]
      on_enter:
        - {op: attach, to: $self, mode: walk}
      on_exit:
        - {op: detach, from: $self}
    audience: all
  - name: Chest
    pos: [25, 3, -2.4]
    shape: box
    size: [1.5, 1, 1]
    offset: [0, 0.5, 0]
    solid: true
    interactable:
      prompt: "Open the chest"
      hold: 2
      single_use: true
      on_interact:
        - {op: emit, entity: $object, name: treasure}
        - op: script                # everyone in the vault has a share
          lua: |
            for _, player in ipairs(objects("Vault")) do
              command{op = "add", entity = player, var = "gold", value = player == object and 100 or 25}
            end
        - op: script                # the next round
          delay: 6
          lua: |
            for i, player in ipairs(objects("Everywhere")) do
              local start = ({"Start", "Start2", "Start3", "Start4"})[(i - 1) % 4 + 1]
              command{op = "teleport", entity = player, pos = entity(start).pos}
            end
            command{op = "enable", entity = "Door"}
            command{op = "restart", entity = "Chest"}
graphs:
  - name: lost_key                  # its holder was caught or has left, or a new round has begun
    gates:
      - name: lost
        when: [not entity("Key").enabled, entity("Door").enabled, 'count("Everywhere", "key") == 0']
        auto_reset: true
    roots:
      - {name: put_back, gates: lost, do: {op: enable, entity: Key}}
imported: {logic: {"$": "e75a4648 196df371 e95d8b12 d58474c0 4e8f4039",
    "$player": "d4e93109 4bb31ec6 d5d1e9f4 587e4dcf c7ccf288", Floors: "98d5ec1c ff6828d8",
    Walls: "98d5ec1c 75200da6", Start: "97bdd673 8b9a546b", Start2: "97bdd673 3333bd15",
    Start3: "97bdd673 4b0e2b3f", Start4: "97bdd673 5c182d65", Checkpoint: "4b765666",
    Everywhere: "ff98f13b 2848e729 7ab7fa26 be354108", Hall: "ff98f13b 2848e729 c18ce465 942dd6cb",
    Barracks: "ff98f13b 2848e729 095578a2 b01ce820", Gauntlet: "ff98f13b 2848e729 18c5b495 130ebf5d",
    Vault: "ff98f13b 2848e729 703e71ce c0ab1dfe", Key: "fc05bbf3 9d8607e6 b0d4859c 0b354fe3",
    Guard: "ff98f13b 2848e729 e7ebbbff 3ccb7096 5898612a 2fb3f235 cbd1aa2c 3e34af7c bc7a8eba 712422c2 f046297d",
    Guard/Sight: "ff98f13b 2848e729 40174df6 14c46a2e 3c365e9e bd934bd8",
    Door: "98d5ec1c fc05bbf3 925b7cfe bd8dda9d 63b7bd12 9455ce8e 7dd30bd4",
    Blade: "ff98f13b 2848e729 e7ebbbff a3cd77f4 bc7a8eba d4cd9a6d 0ac1dfa2",
    Plates: "ff98f13b 2848e729 4ff36f76", Lift: "98d5ec1c e7ebbbff f6352ea5 b5dfb0b2 8c1e7442 efff785a ff98f13b a28a2a28 2848e729 3512b6c3 06f0a671 bc7a8eba 3be227f0 93f11b17",
    Chest: "98d5ec1c fc05bbf3 184ef181 e3905506 421b7355 83260563 d0e50a25"}}
