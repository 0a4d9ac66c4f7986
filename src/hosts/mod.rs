//! The agent apps whose storage we know. A host only reads, and describes what it finds.

mod claude_code;
mod codex;
mod dsh;
mod gemini_cli;
mod kit;
mod openclaw;
mod opencode;

pub(crate) use kit::Host;

pub(crate) const ALL: &[&dyn Host] = &[
    &openclaw::OpenClaw,
    &dsh::Dsh,
    &codex::Codex,
    &claude_code::ClaudeCode,
    &opencode::Opencode,
    &gemini_cli::GeminiCli,
];

pub(crate) fn names() -> Vec<String> {
    ALL.iter().map(|host| host.name().into()).collect()
}
