pub fn run(_: crate::script::HostOptions, _: crate::document::Command) -> Result<(), String> {
    Ok(())
}
