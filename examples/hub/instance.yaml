# A vault that pays whoever brings a key.
entities:
  - name: vault
    pos: [3, 0, 0]
    interactable:
      single_use: true
      when: ['(object.vars.keys or 0) > 0']
      on_interact: {op: add, entity: $object, var: gold, value: 100}
