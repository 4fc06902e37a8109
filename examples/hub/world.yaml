# The hub, which has the only key. accounts.py carries it to instance.yaml and back.
entities:
  - name: key
    pos: [3, 0, 0]
    interactable:
      destroy: true
      on_interact: {op: add, entity: $object, var: keys, value: 1}
