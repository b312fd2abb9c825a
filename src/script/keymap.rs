//! Runs a file of keys. What its names stand for is the window's business.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use mlua::{Lua, Value};

use super::convert::fail;
use super::{Failure, Host, Params, Place};

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// Such as "Ctrl+K".
    pub keys: String,
    /// A command or an op. With none, the keys do nothing.
    pub target: Option<String>,
    /// With these, the op is applied at once.
    pub params: Option<Params>,
    pub place: Option<Place>,
}

impl Host {
    /// The calls of `bind` in a file, which is watched from now on.
    pub fn bindings(&self, file: &Path) -> Result<Vec<Binding>, Failure> {
        let found = Rc::new(RefCell::new(Vec::new()));
        let theirs = found.clone();
        let bind = move |lua: &Lua, (keys, target, params): (String, Value, Option<Params>)| {
            let target = match target {
                Value::Boolean(false) => None,
                Value::String(name) => Some(name.to_string_lossy()),
                _ => return fail("keys are bound to the name of a command or an op, or to false"),
            };
            let place = Failure::error("").located(lua).place;
            theirs.borrow_mut().push(Binding { keys, target, params, place });
            Ok(())
        };
        let ran = self.vm.watchdog.watch(super::Patience::Loading, || {
            let bind = Value::Function(self.lua.create_function(bind)?);
            let (chunk, _) = self.vm.compile_script(&self.lua, file, [("bind", bind)])?;
            self.vm.sandbox().call(&self.lua, &chunk, ())
        });
        ran.map(|_| found.take()).map_err(|failure| failure.or_at(file, None))
    }
}
