# Columns of its own, beside the default states that the server keeps.
settings:
  initial_state: inbox
  disconnect_state: next
  blocking_states: [inbox, next, doing, checking]

states:
  inbox: { exits: [next, cancelled] }
  next: { exits: [doing, inbox, cancelled] }
  doing: { exits: [checking, next], timed: true }
  checking: { exits: [done, doing], timed: true }
  done: { exits: [inbox] }

gates:
  status:checking:
    - { type: gate/verdict, enforcement: reject }
