//! `drumlin run`, once or on every save.

use super::args::{Globals, Run};
use super::watch::watch;
use super::{Outcome, message, open, tell_of};
use crate::document::remarks;
use crate::script::{Event, Host, ParamValue, ScriptInput};
use crate::terrain::Level;

pub(super) fn run(globals: &Globals, run: &Run) -> Outcome {
    if run.watch {
        watch(globals, &run.inputs, Some(&run.script), |host| once(globals, host, run))
    } else {
        once(globals, &globals.host()?, run)
    }
}

fn once(globals: &Globals, host: &Host, run: &Run) -> Outcome {
    let mut opened = open(globals, &run.inputs)?;
    opened.terrain.select_all(Level::Patch);
    let path = run.output.path(globals, &opened)?;
    host.set_export_options(run.output.options(&opened));
    host.listen(|event| match event {
        Event::Note(note) => message(note),
        Event::Printed(_) | Event::Step(..) => {}
        Event::Called(call) => {
            // A script runs many ops, so each remark says whose it is.
            let named = |text: String| {
                if text.starts_with(&call.op.label) { text } else { format!("{}: {text}", call.op.label) }
            };
            call.result.iter().flat_map(|outcome| remarks(&call.op, outcome)).map(named).for_each(message)
        }
    });
    let values =
        run.set.iter().map(|(name, value)| (name.clone(), ParamValue::Text(value.clone()))).collect();
    let input = ScriptInput { args: run.args.clone(), values, is_lenient: false };
    let terrain = host.run_script_with(&run.script, &opened.terrain, &input).0?;
    path.map(|path| host.export(&terrain, path, &Default::default(), &host.export_options()))
        .transpose()?
        .iter()
        .for_each(tell_of);
    Ok(())
}
