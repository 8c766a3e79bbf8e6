- id: flowlock-fmt
  name: flowlock fmt
  description: Lays out .wf files in the standard way.
  entry: flowlock fmt
  language: rust
  files: '\.wf$'

- id: flowlock-check
  name: flowlock check
  description: Finds mistakes in .wf files, and in task-graph-mcp's workflows and overlays.
  entry: flowlock check
  language: rust
  files: '\.wf$|(^|/)(workflow|overlay)-[^/]+\.yaml$'
  exclude: '^\.github/'
  # Files that are checked together can use each other's names.
  require_serial: true
