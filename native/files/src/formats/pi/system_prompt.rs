//! The start of the context. Pi logs it as a system message, and each later change to it as another.

use serde_json::Value;
use tooltime_core::json::{self, Fields, Raw, Reader, Unparsed};
use tooltime_core::model::fingerprint::Digest;
use tooltime_core::model::names::ToolName;
use tooltime_core::record::PromptPiece;

use crate::formats::draft::fields::row_part;

/// The sections that are reported under a name of their own.
const NAMED_SECTIONS: [(&str, &str); 2] = [("project_context", "agents-md"), ("skills", "skills")];

/// What one system message sets.
#[derive(Default)]
pub struct SystemPrompt<'a> {
    sections: Option<Unparsed<'a>>,
    tools_added: Option<Unparsed<'a>>,
    tools_removed: Option<Unparsed<'a>>,
}

row_part! {
    /// The declaration of a tool.
    Declaration<'a> { name: Raw<'a> = value("name") }
}

impl<'de> Fields<'de> for SystemPrompt<'de> {
    fn read(&mut self, key: &str, reader: &mut Reader<'de>) -> json::Result<()> {
        match key {
            "sections" => self.sections = reader.optional()?,
            "toolsAdded" => self.tools_added = reader.optional()?,
            "toolsRemoved" => self.tools_removed = reader.optional()?,
            _ => reader.skip()?,
        }
        Ok(())
    }
}

impl SystemPrompt<'_> {
    /// `text_chars` is the length of what the message says outside any section.
    pub fn pieces(&self, text_chars: u64) -> Vec<PromptPiece> {
        let text =
            (text_chars > 0).then(|| PromptPiece { key: Digest::of(()), name: None, chars: text_chars });
        let sections = self.sections.into_iter().flat_map(Unparsed::entries).map(|(section, text)| {
            let name = NAMED_SECTIONS
                .iter()
                .find(|(known, _)| *known == section)
                .and_then(|(_, name)| ToolName::parse(name));
            PromptPiece { key: Digest::of(("section", section)), name, chars: text.text_length() as u64 }
        });
        let tools = [(self.tools_removed, false), (self.tools_added, true)].into_iter().flat_map(
            |(list, is_added)| {
                list.into_iter().flat_map(Unparsed::items).map(move |tool| {
                    let declaration = tool.fields::<Declaration>();
                    let name = declaration.name.text().unwrap_or_default();
                    // It is written again, so that its size doesn't depend on how the file is spaced.
                    let chars = if is_added {
                        serde_json::from_str::<Value>(tool.as_str()).unwrap_or_default().to_string().len()
                            as u64
                    } else {
                        0
                    };
                    PromptPiece { key: Digest::of(("tool", name)), name: server_of(name), chars }
                })
            },
        );
        text.into_iter().chain(sections).chain(tools).collect()
    }
}

/// `mcp__github` for the tool `mcp__GitHub__search`.
fn server_of(tool: &str) -> Option<ToolName> {
    let (server, _) = tool.strip_prefix("mcp__")?.split_once("__")?;
    ToolName::parse(&format!("mcp__{}", server.to_ascii_lowercase()))
}
