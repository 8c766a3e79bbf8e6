# For its workers alone, a failed task goes on blocking. It also adds a role and a gate.
settings:
  blocking_states: [failed]

roles:
  auditor: { tags: [reviewer, lead] }

role_prompts:
  auditor:
    claiming: Check the claim against the evidence.

gates:
  tag:level:epic:
    - { type: gate/budget, enforcement: warn }
