//! The Lua host: loads ops, reloads them, and runs them and scripts on snapshots.

pub mod api;
mod bake;
mod bindings;
mod buffers;
mod bulk;
mod call;
mod console;
mod convert;
mod data;
mod declaration;
mod disk;
mod export;
mod failure;
mod falloff;
mod following;
mod gizmo;
mod globals;
mod guide;
mod images;
mod import;
mod keymap;
mod library;
pub mod literal;
mod overlay;
mod panel;
pub mod param;
mod path;
mod plugin;
mod plugin_abi;
mod plugin_elf;
mod plugin_files;
mod plugin_loader;
mod precompile;
mod presets;
mod problem;
mod random;
mod registry;
mod sandbox;
mod scene;
mod scripts;
pub mod sources;
mod timing;
mod watchdog;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub use call::{OpCall, Outcome};
pub use console::{CONSOLE, Console, Typed};
pub use declaration::{OpInfo, Purpose};
pub use export::exporter;
pub use failure::{Failure, FailureKind, Place};
pub use falloff::{Falloff, MAX_FALLOFF_POINTS, NAMED_FALLOFFS};
pub use gizmo::{Dial, DialKind, Gizmo, GizmoKind};
use glam::{DVec2, DVec3};
pub use guide::{Guide, GuideDial};
pub use import::{OPENS_ALONE, importer};
pub use keymap::Binding;
pub use library::Refreshed;
use mlua::{Function, Lua, Table};
pub use overlay::{GuideHandle, GuideLabel, GuideLine, Overlay, Rgb, Tint};
pub use panel::{PanelAction, TextStyle, Widget};
pub use param::{Param, ParamKind, ParamValue, Params};
pub use path::{Path as StrokePath, PathPoint};
pub use presets::Preset;
pub use problem::{Fix, Problem};
pub use scripts::ScriptInput;
pub use timing::Timing;
pub use watchdog::{Progress, Remote};

use self::bindings::Ground;
use self::sandbox::Sandbox;
use self::watchdog::{Patience, Watchdog};
use crate::files::ExportOptions;
use crate::surface::Index;
use crate::terrain::{Id, Level, Lookup, Terrain};

#[derive(Clone, Default)]
pub struct HostOptions {
    /// After the built-in ops, each replacing those before it.
    pub op_folders: Vec<PathBuf>,
    /// How long a script may go without progress.
    pub timeout: Option<Duration>,
    /// Whether an op whose file breaks goes on running as it was. All are then loaded at once.
    pub keep_last_good: bool,
    /// Whether `print` reaches standard output.
    pub prints: bool,
    pub remote: Remote,
}

/// What a script does, as it does it.
pub enum Event<'a> {
    Note(&'a str),
    Printed(&'a str),
    /// How far it has come, and what it does now.
    Step(f32, &'a str),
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
    /// The files in each of the op folders.
    listing: RefCell<Vec<Vec<PathBuf>>>,
    has_all_ops: Cell<bool>,
    precompiled: RefCell<precompile::Precompiled>,
    /// Until then, the names whose files are loaded.
    asked_for: RefCell<BTreeSet<String>>,
    frames: RefCell<Vec<scripts::Frame>>,
    is_rehearsal: Cell<bool>,
    /// Files that were run whole. They are watched, but never run by a reload.
    scripts: RefCell<BTreeSet<PathBuf>>,
    /// The files that the running job has used.
    used: RefCell<BTreeSet<PathBuf>>,
    vec3: RefCell<Option<Function>>,
    nesting: Cell<usize>,
    random: Cell<random::Random>,
    reports: RefCell<Vec<String>>,
    /// The paths among the outermost op's params, and what is to be written to them.
    given_files: RefCell<Vec<PathBuf>>,
    writes: RefCell<Vec<(PathBuf, Terrain)>>,
    listener: RefCell<Option<Listener>>,
    export: RefCell<ExportOptions>,
    /// Follows whichever terrain was last asked a spatial question.
    index: RefCell<Index>,
    lookups: RefCell<std::collections::BTreeMap<(Level, String), Lookup>>,
    fitter: RefCell<crate::edit::Fitter>,
    images: RefCell<images::Images>,
    palette: RefCell<Option<Arc<crate::picture::Palette>>>,
    last_mesh: RefCell<Option<scene::Mesh>>,
    /// By `scene::Source`.
    shown: RefCell<[scene::Shown; 2]>,
    /// Those that the running op may read. A script may read any.
    readable: RefCell<Option<Vec<PathBuf>>>,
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

    /// The highest ground at a place, or the highest below `top`.
    fn ground_under(&self, terrain: &Terrain, plan: DVec2, top: Option<f64>) -> Option<DVec3> {
        let mut index = self.index.borrow_mut();
        index.update(terrain);
        index.height_at(plan, top, |patch| !terrain.is_hidden(patch.element())).map(|z| plan.extend(z))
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
    /// Ops that fail to load are in `problems`.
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
            listing: RefCell::default(),
            has_all_ops: Cell::default(),
            precompiled: RefCell::default(),
            asked_for: RefCell::default(),
            frames: RefCell::default(),
            is_rehearsal: Cell::default(),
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
            lookups: RefCell::default(),
            fitter: RefCell::default(),
            images: RefCell::default(),
            palette: RefCell::default(),
            last_mesh: RefCell::default(),
            shown: RefCell::default(),
            readable: RefCell::new(Some(Vec::new())),
            offer: RefCell::default(),
            presets: RefCell::default(),
        });
        lua.set_app_data(vm.clone());
        globals::install(&lua)?;
        let sandbox = Sandbox::close(&lua)?;
        vm.sandbox.get_or_init(|| sandbox);
        vm.list_ops();
        if options.keep_last_good {
            vm.all_ops(&lua);
        }
        Ok(Self { lua, vm, timeout: options.timeout })
    }

    /// Looks at every file again.
    pub fn refresh(&self) -> Refreshed {
        self.vm.refresh(&self.lua)
    }

    /// Looks only at these, unless more may have changed than what is in them.
    pub fn refresh_only(&self, paths: &BTreeSet<PathBuf>) -> Option<Refreshed> {
        self.vm.refresh_only(&self.lua, paths)
    }

    /// In order of name.
    pub fn ops(&self) -> Vec<Arc<OpInfo>> {
        self.vm.all_ops(&self.lua)
    }

    pub fn op(&self, name: &str) -> Result<Arc<OpInfo>, Failure> {
        self.vm.op(&self.lua, name).map(|op| op.info)
    }

    /// Why files did not load.
    pub fn problems(&self) -> Vec<Failure> {
        self.vm.all_ops(&self.lua);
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
            let op = self.vm.op(&self.lua, name)?;
            let params = param::complete(&op.info.params, params)
                .map_err(|cause| Failure::error(format!("{name}: {cause}")))?;
            let ground = self.lua.create_userdata(Ground::new(terrain.clone()))?;
            let result = self.vm.run_outermost(&self.lua, &op, &ground, &params, &[], mlua::Value::Nil);
            // Lua's collector cannot see how much a terrain holds, so it must not be left to it.
            ground.destroy()?;
            result.map(|(outcome, _)| outcome)
        })
    }

    fn job<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        self.vm.used.take();
        self.vm.vec3.take();
        self.vm.random.set(0.0.into());
        self.vm.readable.take();
        let result = self.vm.watchdog.watch(Patience::Running(self.timeout), work);
        // Files that load between jobs read nothing.
        self.vm.readable.replace(Some(Vec::new()));
        result
    }
}
