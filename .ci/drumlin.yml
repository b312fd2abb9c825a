# Drumlin's globals, for selene.
base: luau
globals:
  args: { any: true }
  files: { any: true }
  new_mesh: { any: true }
  new_terrain: { any: true }
  noise: { any: true }
  offer: { any: true }
  ops: { any: true }
  bind: { any: true }
  params: { any: true }
  read_terrain: { any: true }
  read_text: { any: true }
  bulk: { any: true }
  preset: { any: true }
  progress: { any: true }
  quietly: { any: true }
  parse_data: { any: true }
  read_data: { any: true }
  read_schema: { any: true }
  read_image: { any: true }
  read_mesh: { any: true }
  refusal_of: { any: true }
  refuse: { any: true }
  report: { any: true }
  terrain: { any: true }
  write_file: { any: true }
  # A failed assert is reported with its file and line, so it needs no message.
  assert:
    args:
      - type: any
      - { type: any, required: false }
