# A stall where holding the button buys what one is looking at, so that nobody buys by accident.
settings:
  actor_vars: [gold]
  public_vars: [stock]

prefabs:
  player:
    tags: [player]
    shape: capsule
    radius: 0.4
    height: 1.8
    offset: [0, 0.9, 0]
    vars: {gold: 50}
    interactor:
      area: {shape: sphere, radius: 2, offset: [0, 0.9, 0]}
      max_angle: 30

  ware:
    interactable:
      hold: 1
      focus_when: [self.vars.stock > 0]
      when: [object.vars.gold >= self.vars.price]     # judged for as long as the hold lasts
      on_interact:
        - {op: add, entity: $object, var: gold, value: {lua: -self.vars.price}}
        - {op: add, var: stock, value: -1}
        # For the game's backend, which keeps the inventory.
        - {op: emit, entity: $object, name: bought, audience: backend, data: {ware: {lua: self}}}

entities:
  - name: potion
    prefab: ware
    pos: [0, 1, 1.5]
    vars: {price: 20, stock: 1}
    interactable: {prompt: Buy a potion for 20 gold}
  - name: shield
    prefab: ware
    pos: [1.5, 1, 0]
    vars: {price: 45, stock: 3}
    interactable: {prompt: Buy a shield for 45 gold}
