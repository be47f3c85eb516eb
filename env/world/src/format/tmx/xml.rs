//! The XML of Tiled's files: elements whose faults know their line.

use std::str::FromStr;

use roxmltree::{Document, Node, ParsingOptions};

use crate::{MapError, Vec2};

pub(super) const RESAVE: &str = "open the map in Tiled and save it again";
/// The most elements and runs of text in a file.
const MAX_NODES: u32 = 1_000_000;

pub(super) fn document(text: &str) -> Result<Document<'_>, MapError> {
    // Old maps name a document type. Only entities could make one harmful.
    if text.contains("<!ENTITY") {
        return Err(MapError::new("a Tiled file cannot define XML entities", RESAVE));
    }
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|cause| match cause {
        roxmltree::Error::NodesLimitReached => too_many(MAX_NODES as usize / 2, "tags"),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            MapError::new("this Tiled file ends too soon", "check that the file is whole").on(text.lines().count())
        }
        _ => MapError::new(format!("this Tiled file cannot be read: {cause}"), RESAVE).on(cause.pos().row as usize),
    })
}

pub(super) fn too_many(limit: usize, what: &str) -> MapError {
    MapError::new(format!("this Tiled map has more than {limit} {what}"), "simplify it, or use a part of it")
}

/// One element.
#[derive(Clone, Copy)]
pub(super) struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    /// The outermost element, which must have this tag.
    pub fn root(document: &'a Document<'a>, tag: &str) -> Result<Self, MapError> {
        let root = Self(document.root_element());
        if root.tag() == tag {
            return Ok(root);
        }
        let cause = format!("this file holds a `{}`, not a Tiled {tag}", root.tag());
        Err(root.placed(MapError::new(cause, format!("name the file in which Tiled saved the {tag}"))))
    }

    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    /// The text between its tags.
    pub fn content(self) -> String {
        self.0.children().filter(Node::is_text).filter_map(|run| run.text()).collect()
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0.attribute(key)
    }

    /// Tiled 1.9 writes `class` where others write `type`, and layers always have `class`.
    pub fn class(self) -> Option<&'a str> {
        ["class", "type"].into_iter().filter_map(|key| self.text(key)).find(|class| !class.is_empty())
    }

    pub fn number<T: FromStr>(self, key: &str) -> Result<Option<T>, MapError> {
        let fault = |text| self.fault(format!("the `{key}` of this `{}` cannot be `{text}`", self.tag()));
        self.text(key).map(|text| text.trim().parse().map_err(|_| fault(text))).transpose()
    }

    pub fn required<T: FromStr>(self, key: &str) -> Result<T, MapError> {
        self.number(key)?.ok_or_else(|| self.fault(format!("this `{}` has no `{key}`", self.tag())))
    }

    /// Two attributes as a vector, with those of `default` for any that is left out.
    pub fn pair(self, [x, y]: [&str; 2], default: Vec2) -> Result<Vec2, MapError> {
        let pair = Vec2::new(self.number(x)?.unwrap_or(default.x), self.number(y)?.unwrap_or(default.y));
        if pair.is_finite() { Ok(pair) } else { Err(self.fault(format!("`{x}` and `{y}` must be finite numbers"))) }
    }

    pub fn fault(self, cause: impl Into<String>) -> MapError {
        self.placed(MapError::new(cause, RESAVE))
    }

    /// The fault, on this element's line. Counting lines takes time, so this is only for faults that are kept.
    pub fn placed(self, fault: MapError) -> MapError {
        fault.on(self.0.document().text_pos_at(self.0.range().start).row as usize)
    }
}
