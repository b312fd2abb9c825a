-- The editor's keys. Your own keys.lua comes after these and the keys that ops declare, and reloads when saved.
--
--   bind("J", "terrace")                              picks up or applies an op
--   bind("Ctrl+J", "move", { delta = { 0, 0, 2 } })   applies it with these params
--   bind("C", false)                                  frees a key
--
-- The palette shows the name of every command.

bind("Ctrl+N", "file.new")
bind("Ctrl+O", "file.open")
bind("Ctrl+S", "file.save")
bind("Ctrl+Shift+S", "file.save_as")
bind("Ctrl+E", "file.export")
bind("Ctrl+Q", "file.quit")

bind("Ctrl+Y", "edit.redo")
bind("Ctrl+Z", "edit.undo")
bind("Ctrl+Shift+Z", "edit.redo")
bind("Shift+R", "edit.repeat")
bind("Enter", "edit.apply")
bind("Ctrl+A", "edit.select_all")
bind("Ctrl+D", "edit.select_none")
bind("[", "edit.smaller_brush")
bind("]", "edit.larger_brush")

bind("1", "level.vertex")
bind("2", "level.edge")
bind("3", "level.patch")
bind("4", "level.zone")

bind("F", "view.frame")
bind("Home", "view.frame_all")
bind("5", "view.perspective")
bind("7", "view.top")
bind("8", "view.front")
bind("9", "view.side")
bind("Shift+F", "view.fly")
bind("Shift+G", "view.walk")
bind("/", "view.isolate")
bind("Shift+C", "view.cut")
bind("C", "view.cage")
bind("Shift+Z", "view.zones")
bind("F12", "file.render")
bind("V", "view.next")
bind("Shift+V", "view.displacement")
bind("Ctrl+=", "view.larger")
bind("Ctrl+-", "view.smaller")
bind("Ctrl+0", "view.usual_size")

bind("Ctrl+P", "ops.palette")
bind("F3", "ops.palette")
bind("F4", "ops.console")
bind("F5", "ops.recording")
bind("F2", "ops.edit")
bind("F1", "help.keys")
