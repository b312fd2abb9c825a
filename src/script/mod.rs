//! The Lua host: loads ops, reloads them, and runs them and scripts on snapshots.

mod bindings;
mod bulk;
mod call;
mod convert;
mod declaration;
mod failure;
mod globals;
mod guide;
mod images;
mod import;
mod library;
pub mod param;
mod path;
mod plugin;
mod plugin_abi;
mod plugin_elf;
mod plugin_files;
mod plugin_loader;
mod problem;
mod registry;
mod sandbox;
pub mod sources;
mod watchdog;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use call::{OpCall, Outcome};
pub use declaration::{Gizmo, GizmoKind, OpInfo, Purpose};
pub use failure::{Failure, FailureKind, Place};
pub use guide::{Guide, GuideHandle, GuideLine, Tint};
pub use import::{OPENS_ALONE, importer};
pub use library::Refreshed;
use mlua::{Function, IntoLua, Lua, Table, UserDataRefMut, Value};
pub use param::{Param, ParamKind, ParamValue, Params};
pub use path::{Path as StrokePath, PathPoint};
pub use problem::{Fix, Problem};
pub use watchdog::{Progress, Remote};

use self::bindings::Ground;
use self::sandbox::Sandbox;
use self::watchdog::{Patience, Watchdog};
use crate::files::ExportOptions;
use crate::surface::Index;
use crate::terrain::Terrain;

/// The stack that a thread needs for the deepest nesting that scripts are allowed.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct HostOptions {
    /// After the built-in ops, each replacing those before it.
    pub op_folders: Vec<PathBuf>,
    /// How long a script may go without progress.
    pub timeout: Option<Duration>,
    /// Whether an op whose file breaks goes on running as it was.
    pub keep_last_good: bool,
    /// Whether `print` reaches standard output.
    pub prints: bool,
    pub remote: Remote,
}

/// What a script does, as it does it.
pub enum Event<'a> {
    Note(&'a str),
    Called(&'a OpCall),
}

pub struct Host {
    lua: Lua,
    vm: Rc<Vm>,
    timeout: Option<Duration>,
}

type Listener = Box<dyn FnMut(Event)>;

/// All that bindings reach from a `&Lua`.
struct Vm {
    op_folders: Vec<PathBuf>,
    keep_last_good: bool,
    prints: bool,
    sandbox: OnceCell<Sandbox>,
    watchdog: Watchdog,
    native: Table,
    library: RefCell<library::Library>,
    registry: RefCell<registry::Registry>,
    /// Files that were run whole. They are watched, but never run by a reload.
    scripts: RefCell<BTreeSet<PathBuf>>,
    /// The files that the running job has used.
    used: RefCell<BTreeSet<PathBuf>>,
    vec3: RefCell<Option<Function>>,
    nesting: Cell<usize>,
    random: Cell<globals::Random>,
    reports: RefCell<Vec<String>>,
    /// The paths among the outermost op's params, and what is to be written to them.
    given_files: RefCell<Vec<PathBuf>>,
    writes: RefCell<Vec<(PathBuf, Terrain)>>,
    listener: RefCell<Option<Listener>>,
    export: RefCell<ExportOptions>,
    /// Follows whichever terrain was last asked a spatial question.
    index: RefCell<Index>,
    fitter: RefCell<crate::edit::Fitter>,
    images: RefCell<images::Images>,
    /// Those that the running op may read. A script may read any.
    given_images: RefCell<Option<Vec<PathBuf>>>,
    offer: RefCell<Option<(String, Params)>>,
    presets: RefCell<Vec<(String, Params)>>,
}

impl Vm {
    fn of(lua: &Lua) -> Rc<Self> {
        lua.app_data_ref::<Rc<Self>>().expect("a host sets its state before any script runs").clone()
    }

    fn sandbox(&self) -> &Sandbox {
        self.sandbox.get().expect("a host closes its sandbox before any script runs")
    }

    fn tell(&self, event: Event) {
        if let Some(listener) = &mut *self.listener.borrow_mut() {
            listener(event);
        }
    }

    fn vec3(&self, lua: &Lua) -> mlua::Result<Function> {
        if let Some(known) = &*self.vec3.borrow() {
            return Ok(known.clone());
        }
        let constructor: Function = lua.unpack(self.library_module(lua, "vec3")?)?;
        Ok(self.vec3.borrow_mut().insert(constructor).clone())
    }
}

impl Host {
    /// Loads every op. Those that fail are in `problems`.
    pub fn new(options: &HostOptions) -> Result<Self, Failure> {
        let lua = sandbox::new_state()?;
        let vm = Rc::new(Vm {
            op_folders: [sources::built_in("ops")]
                .into_iter()
                .chain(options.op_folders.iter().cloned())
                .collect(),
            keep_last_good: options.keep_last_good,
            prints: options.prints,
            sandbox: OnceCell::new(),
            watchdog: Watchdog::new(&lua, options.remote.clone()),
            native: globals::native(&lua)?,
            library: RefCell::default(),
            registry: RefCell::default(),
            scripts: RefCell::default(),
            used: RefCell::default(),
            vec3: RefCell::default(),
            nesting: Cell::default(),
            random: Cell::default(),
            reports: RefCell::default(),
            given_files: RefCell::default(),
            writes: RefCell::default(),
            listener: RefCell::default(),
            export: RefCell::default(),
            index: RefCell::default(),
            fitter: RefCell::default(),
            images: RefCell::default(),
            given_images: RefCell::new(Some(Vec::new())),
            offer: RefCell::default(),
            presets: RefCell::default(),
        });
        lua.set_app_data(vm.clone());
        globals::install(&lua)?;
        let sandbox = Sandbox::close(&lua)?;
        vm.sandbox.get_or_init(|| sandbox);
        vm.refresh(&lua);
        Ok(Self { lua, vm, timeout: options.timeout })
    }

    /// Looks at every file again.
    pub fn refresh(&self) -> Refreshed {
        self.vm.refresh(&self.lua)
    }

    /// In order of name.
    pub fn ops(&self) -> Vec<Arc<OpInfo>> {
        self.vm.registry.borrow().ops.values().map(|op| op.info.clone()).collect()
    }

    pub fn op(&self, name: &str) -> Result<Arc<OpInfo>, Failure> {
        self.vm.op(name).map(|op| op.info)
    }

    /// Why files did not load.
    pub fn problems(&self) -> Vec<Failure> {
        let (library, registry) = (self.vm.library.borrow(), self.vm.registry.borrow());
        let mut problems = Vec::new();
        for problem in
            library.units.values().filter_map(|unit| unit.problem.as_ref()).chain(registry.broken.values())
        {
            if !problems
                .iter()
                .any(|known: &Failure| (&known.place, &known.message) == (&problem.place, &problem.message))
            {
                problems.push(problem.clone());
            }
        }
        problems
    }

    /// The folders in which a change can matter to `refresh`.
    pub fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let library = self.vm.library.borrow();
        let inside =
            self.vm.op_folders.iter().flat_map(|folder| sources::walk(folder)).filter(|path| path.is_dir());
        // A folder can be replaced whole, and a file can be a link to one elsewhere.
        let named = self.vm.op_folders.iter().chain(library.units.keys());
        let both =
            named.flat_map(|path| [std::path::absolute(path).ok(), path.canonicalize().ok()]).flatten();
        let around = both.filter_map(|path| path.parent().map(Path::to_owned));
        inside.chain(around).filter_map(|folder| folder.canonicalize().ok()).collect()
    }

    /// The files that the last op or script ran code from.
    pub fn used_files(&self) -> BTreeSet<PathBuf> {
        self.vm.used.borrow().clone()
    }

    pub fn listen(&self, listener: impl FnMut(Event) + 'static) {
        self.vm.listener.replace(Some(Box::new(listener)));
    }

    /// For `files.save` in scripts.
    pub fn set_export_options(&self, options: ExportOptions) {
        self.vm.export.replace(options);
    }

    /// Those that were set, with the files that ops have written since.
    pub fn export_options(&self) -> ExportOptions {
        self.vm.export.borrow().clone()
    }

    /// `terrain` must be valid.
    pub fn run_op(&self, name: &str, terrain: &Terrain, params: &Params) -> Result<Outcome, Failure> {
        self.job(|| {
            let op = self.vm.op(name)?;
            let params = param::complete(&op.info.params, params)
                .map_err(|cause| Failure::error(format!("{name}: {cause}")))?;
            let ground = self.lua.create_userdata(Ground::new(terrain.clone()))?;
            let result = self.vm.run_outermost(&self.lua, &op, &ground, &params, &[]);
            // Lua's collector cannot see how much a terrain holds, so it must not be left to it.
            ground.destroy()?;
            result.map(|(outcome, _)| outcome)
        })
    }

    /// Runs a file with the globals `terrain`, `args` and `files`, and returns its `terrain`.
    pub fn run_script(&self, file: &Path, terrain: &Terrain, args: &[String]) -> Result<Terrain, Failure> {
        self.job(|| {
            let (returned, environment) = self.run_file(file, terrain, args)?;
            if returned.as_table().is_some_and(|table| table.raw_get::<Function>("run").is_ok()) {
                return Err(Failure::error(
                    "this is an op, not a script: run it with 'drumlin op NAME --ops FOLDER'",
                ));
            }
            let ground = environment.raw_get::<UserDataRefMut<Ground>>("terrain");
            let mut ground =
                ground.map_err(|_| Failure::error("the global 'terrain' no longer holds a terrain"))?;
            Ok(ground.settle()?)
        })
        .map_err(|failure| {
            if failure.kind == FailureKind::Refused { failure } else { failure.or_at(file, None) }
        })
    }

    /// Runs a file as a script, with its folder as the one argument. If it returns a table of functions, each is a case, and is run in
    /// order of name. `finished` hears of the file itself, with no name, and then of each case.
    pub fn run_cases(&self, file: &Path, mut finished: impl FnMut(Option<&str>, Result<(), Failure>)) {
        let folder = file
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .map_or(".".to_owned(), |folder| folder.display().to_string());
        let mut cases = std::collections::BTreeMap::<String, Function>::new();
        let loaded = self.job(|| {
            let (returned, _) = self.run_file(file, &Terrain::default(), std::slice::from_ref(&folder))?;
            let listed = self.lua.unpack::<Option<_>>(returned);
            cases = listed
                .map_err(|_| Failure::error("a gate returns a table of named functions, or nothing"))?
                .unwrap_or_default();
            Ok(())
        });
        let has_cases = !cases.is_empty();
        if loaded.is_err() || !has_cases {
            finished(None, loaded.map_err(|failure| failure.or_at(file, None)));
        }
        for (name, case) in cases {
            finished(Some(&name), self.job(|| self.vm.sandbox().call(&self.lua, &case, ()).map(drop)));
        }
    }

    fn run_file(&self, file: &Path, terrain: &Terrain, args: &[String]) -> Result<(Value, Table), Failure> {
        let lua = &self.lua;
        let globals = [
            ("terrain", Ground::new(terrain.clone()).into_lua(lua)?),
            ("args", args.into_lua(lua)?),
            ("files", Value::Table(globals::files(lua)?)),
        ];
        self.vm.scripts.borrow_mut().insert(file.to_owned());
        let (chunk, environment) = self.vm.compile(lua, file, globals)?;
        sandbox::compile_natively(lua, &chunk)?;
        Ok((self.vm.sandbox().call(lua, &chunk, ())?.pop_front().unwrap_or_default(), environment))
    }

    fn job<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        self.vm.used.take();
        self.vm.vec3.take();
        self.vm.random.set(0.0.into());
        self.vm.given_images.take();
        let result = self.vm.watchdog.watch(Patience::Running(self.timeout), work);
        // Files that load between jobs read nothing.
        self.vm.given_images.replace(Some(Vec::new()));
        result
    }
}
