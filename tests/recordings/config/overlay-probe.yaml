# A second timed state, which `claim` may pick.
states:
  working:
    exits: [probing]
  probing:
    exits: [working, completed]
    timed: true
    prompts:
      enter: Change one thing at a time.

phases:
  explore:
    prompts:
      enter: Note what you try.
  planning:
    prompts:
      enter: Break it down.

gates:
  status:probing:
    - { type: gate/finding, enforcement: warn }
