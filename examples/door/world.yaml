# A cellar door that opens for whoever has picked up its key.
settings:
  public_vars: [open]           # players are told when this changes, so that they can draw it

prefabs:
  player:
    tags: [player]
    shape: capsule
    radius: 0.4
    height: 1.8
    offset: [0, 0.9, 0]         # so that `pos` is at the feet
    interactor:
      area: {shape: sphere, radius: 1.5, offset: [0, 0.9, 0]}
      blocked_by: [walls]       # nobody reaches through a shut door

entities:
  - name: key
    pos: [-6, 0.8, 0]
    interactable:
      prompt: Take the rusty key
      destroy: true             # of two who press together, one gets it
      on_interact:
        - {op: tag, entity: $object, tag: cellar_key}

  - name: door
    pos: [0, 1, 4]
    layer: walls
    shape: box
    size: [1.2, 2, 0.1]
    interactable:
      prompt: Unlock the door
      when: [object.tags.cellar_key]
      on_interact:
        - {op: untag, entity: $object, tag: cellar_key}
        - {op: set, var: open, value: true}
        - {op: disable}         # out of the way of both focus and sight

  - name: wine
    pos: [0, 0.9, 4.5]
    interactable: {prompt: Take the wine, single_use: true}
