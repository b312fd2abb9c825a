//! The ops' declarations as annotations, so that a Lua editor completes `ops.NAME(terrain, { ... })`.

use std::fmt::Write;
use std::sync::Arc;

use crate::script::{OpInfo, Param, ParamKind, literal};

pub fn ops(ops: &[Arc<OpInfo>]) -> String {
    let one_line = |text: &str| text.replace(char::is_control, " ");
    let mut stubs =
        "---@meta\n--- Made from the ops' declarations. `drumlin init` makes it again.\n".to_owned();
    for OpInfo { name, doc, params, .. } in ops.iter().map(|op| &**op).filter(|op| literal::is_name(&op.name))
    {
        let _ = writeln!(
            stubs,
            "\n---@class ops.{name}.Params\n---@field preset? string saved values to start from"
        );
        for param in params {
            let _ =
                writeln!(stubs, "---@field {}? {} # {}", param.name, kind(param), one_line(&param.help()));
        }
        let _ = writeln!(
            stubs,
            "\n--- {}\n---@param terrain Terrain\n---@param params? ops.{name}.Params\n---@return any ...\nfunction ops.{name}(terrain, params) end",
            one_line(doc)
        );
    }
    stubs
}

fn kind(param: &Param) -> String {
    let plain = match param.kind {
        ParamKind::Choice => {
            return param.choices.iter().map(|choice| literal::string(choice)).collect::<Vec<_>>().join("|");
        }
        ParamKind::Number | ParamKind::Length | ParamKind::Angle | ParamKind::Integer | ParamKind::Seed => {
            "number"
        }
        ParamKind::Toggle => "boolean",
        ParamKind::Vector | ParamKind::Color => "Point|string",
        ParamKind::Point | ParamKind::Pair => "Point",
        ParamKind::Path => "Point|Point[]|Point[][]",
        ParamKind::Falloff => "string|number[][]|Falloff",
        ParamKind::Mask => "string|boolean|function",
        ParamKind::TileSet => "string|integer",
        _ => "string",
    };
    plain.to_owned()
}
