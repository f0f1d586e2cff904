//! `gfxobj lit`, with every other command as a built-in tool.

use gfxobj_tool::Tool;

pub const TOOL: Tool = Tool {
    name: "lit",
    links: &["lit", "llvm-lit"],
    command: gfxobj_lit::command,
    run: |args, context| gfxobj_lit::run(args, context, &super::programs()),
};
