//! Makes a Word file from Markdown.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

use crate::job::Edited;
use crate::output::Failure;
use crate::package::{NewPart, SCHEMAS, create};
use crate::xml::{check_writable, escape};

/// In twentieths of a point: the text's width on the page, and one level of a list.
const TEXT_WIDTH: usize = 9026;
const INDENT: usize = 720;
const LIST_LEVELS: usize = 9;

/// How many of each are open around the text.
#[derive(Default)]
struct Look {
    bold: usize,
    italic: usize,
    struck: usize,
    raised: usize,
    lowered: usize,
    link: usize,
}

#[derive(Default)]
struct Writer {
    body: String,
    is_in_paragraph: bool,
    look: Look,
    /// Of the heading or the code that is being written.
    style: Option<String>,
    quotes: usize,
    /// The ids of the lists that are open.
    lists: Vec<usize>,
    /// The next paragraph is the first of a list's item.
    starts_item: bool,
    /// Each list's depth, and its first number unless it has bullets.
    definitions: Vec<(usize, Option<u64>)>,
    /// Of the table's columns, and which of them is being written.
    alignments: Vec<Alignment>,
    column: usize,
    addresses: Vec<String>,
    pictures: usize,
    /// The label of the note that the next paragraph starts.
    note: Option<String>,
}

impl Writer {
    fn open_paragraph(&mut self) {
        if std::mem::replace(&mut self.is_in_paragraph, true) {
            return;
        }
        let depth = self.lists.len().min(LIST_LEVELS);
        let plain = if depth > 0 {
            "ListParagraph"
        } else if self.quotes > 0 {
            "Quote"
        } else {
            "Normal"
        };
        let list = match self.lists.last() {
            Some(id) if std::mem::take(&mut self.starts_item) => {
                format!(r#"<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{id}"/></w:numPr>"#, depth - 1)
            }
            Some(_) => format!(r#"<w:ind w:left="{}"/>"#, INDENT * depth),
            None => String::new(),
        };
        let alignment = match self.alignments.get(self.column) {
            Some(Alignment::Center) => r#"<w:jc w:val="center"/>"#,
            Some(Alignment::Right) => r#"<w:jc w:val="right"/>"#,
            _ => "",
        };
        self.body += &format!(
            r#"<w:p><w:pPr><w:pStyle w:val="{}"/>{list}{alignment}</w:pPr>"#,
            self.style.as_deref().unwrap_or(plain)
        );
        if let Some(label) = self.note.take() {
            self.add_label(&label);
            self.add_run(" ", false);
        }
    }

    fn add_label(&mut self, label: &str) {
        self.look.raised += 1;
        self.add_run(label, false);
        self.look.raised -= 1;
    }

    fn close_paragraph(&mut self) {
        if std::mem::take(&mut self.is_in_paragraph) {
            self.body += "</w:p>";
        }
    }

    fn add_run(&mut self, text: &str, is_code: bool) {
        self.open_paragraph();
        let Look { bold, italic, struck, raised, lowered, link } = self.look;
        let properties = [
            (is_code, r#"<w:rStyle w:val="CodeChar"/>"#),
            (link > 0 && !is_code, r#"<w:rStyle w:val="Hyperlink"/>"#),
            (bold > 0, "<w:b/>"),
            (italic > 0, "<w:i/>"),
            (struck > 0, "<w:strike/>"),
            (raised > 0, r#"<w:vertAlign w:val="superscript"/>"#),
            (lowered > 0 && raised == 0, r#"<w:vertAlign w:val="subscript"/>"#),
        ];
        let properties: String = properties.iter().filter(|(is_set, _)| *is_set).map(|(_, xml)| *xml).collect();
        let beside = |element| format!(r#"</w:t><w:{element}/><w:t xml:space="preserve">"#);
        let text = escape(text).replace('\t', &beside("tab")).replace('\n', &beside("br"));
        self.body += &format!(r#"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#);
    }

    /// For code and HTML, whose lines are paragraphs.
    fn add_lines(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.add_run(line.trim_end_matches('\n'), false);
            if line.ends_with('\n') {
                self.close_paragraph();
            }
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.look.bold += 1,
            Tag::Emphasis => self.look.italic += 1,
            Tag::Strikethrough => self.look.struck += 1,
            Tag::Link { dest_url, link_type, .. } => {
                self.open_paragraph();
                self.body += &format!(r#"<w:hyperlink r:id="link{}">"#, self.addresses.len());
                let scheme = if link_type == pulldown_cmark::LinkType::Email { "mailto:" } else { "" };
                self.addresses.push(format!("{scheme}{}", dest_url.replace(' ', "%20")));
                self.look.link += 1;
            }
            Tag::Image { dest_url, .. } => {
                self.pictures += 1;
                self.add_run(&format!("[picture {dest_url}: "), false);
            }
            block => {
                // An item that starts with a list still has its number.
                if self.starts_item && matches!(block, Tag::List(_) | Tag::Table(_)) {
                    self.open_paragraph();
                }
                self.close_paragraph();
                self.start_block(block);
            }
        }
    }

    fn start_block(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { level, .. } => self.style = Some(format!("Heading{}", level as usize)),
            Tag::CodeBlock(_) => self.style = Some("Code".to_owned()),
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => {
                self.definitions.push((self.lists.len().min(LIST_LEVELS - 1), first));
                self.lists.push(self.definitions.len());
            }
            Tag::Item => self.starts_item = true,
            Tag::FootnoteDefinition(label) => self.note = Some(label.to_string()),
            Tag::Table(alignments) => {
                let grid =
                    format!(r#"<w:gridCol w:w="{}"/>"#, TEXT_WIDTH / alignments.len().max(1)).repeat(alignments.len());
                self.body +=
                    r#"<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr>"#;
                self.body += &format!("<w:tblGrid>{grid}</w:tblGrid>");
                (self.alignments, self.style) = (alignments, Some("TableText".to_owned()));
            }
            Tag::TableHead => {
                self.body += "<w:tr><w:trPr><w:tblHeader/></w:trPr>";
                (self.column, self.look.bold) = (0, self.look.bold + 1);
            }
            Tag::TableRow => {
                self.body += "<w:tr>";
                self.column = 0;
            }
            Tag::TableCell => {
                self.body += "<w:tc>";
                self.open_paragraph();
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.look.bold -= 1,
            TagEnd::Emphasis => self.look.italic -= 1,
            TagEnd::Strikethrough => self.look.struck -= 1,
            TagEnd::Link => {
                self.body += "</w:hyperlink>";
                self.look.link -= 1;
            }
            TagEnd::Image => self.add_run("]", false),
            block => {
                if self.starts_item {
                    self.open_paragraph();
                }
                self.close_paragraph();
                self.end_block(block);
            }
        }
    }

    fn end_block(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::CodeBlock => self.style = None,
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::List(_) => _ = self.lists.pop(),
            // Word joins two tables that no paragraph parts.
            TagEnd::Table => {
                self.body += "</w:tbl><w:p/>";
                (self.alignments, self.style) = (vec![], None);
            }
            TagEnd::TableHead => {
                self.body += "</w:tr>";
                self.look.bold -= 1;
            }
            TagEnd::TableRow => self.body += "</w:tr>",
            TagEnd::TableCell => {
                self.body += "</w:tc>";
                self.column += 1;
            }
            _ => {}
        }
    }

    fn add(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if self.style.as_deref() == Some("Code") => self.add_lines(&text),
            Event::Html(text) => self.add_lines(&text),
            Event::Text(text) => self.add_run(&text, false),
            Event::Code(text) => self.add_run(&text, true),
            // The lines of an address or a signature are meant as lines.
            Event::SoftBreak | Event::HardBreak => self.add_run("\n", false),
            Event::TaskListMarker(is_done) => self.add_run(if is_done { "☒ " } else { "☐ " }, false),
            Event::InlineHtml(html) => match &*html {
                "<br>" | "<br/>" | "<br />" => self.add_run("\n", false),
                "<sup>" => self.look.raised += 1,
                "<sub>" => self.look.lowered += 1,
                "</sup>" => self.look.raised = 0,
                "</sub>" => self.look.lowered = 0,
                _ => self.add_run(&html, false),
            },
            Event::FootnoteReference(label) => self.add_label(&label),
            Event::Rule => {
                self.close_paragraph();
                self.body += r#"<w:p><w:pPr><w:pBdr><w:bottom w:val="single" w:sz="6" w:space="1" w:color="auto"/></w:pBdr></w:pPr></w:p>"#;
            }
            _ => {}
        }
    }

    fn numbering(&self) -> String {
        let (mut definitions, mut lists) = (String::new(), String::new());
        for (id, (level, first)) in (1..).zip(&self.definitions) {
            let (format, label) =
                if first.is_some() { ("decimal", format!("%{}.", level + 1)) } else { ("bullet", "•".to_owned()) };
            definitions += &format!(
                r#"<w:abstractNum w:abstractNumId="{id}"><w:lvl w:ilvl="{level}"><w:start w:val="{}"/>"#,
                first.unwrap_or(1)
            );
            definitions += &format!(r#"<w:numFmt w:val="{format}"/><w:lvlText w:val="{label}"/>"#);
            definitions += &format!(
                r#"<w:pPr><w:ind w:left="{}" w:hanging="360"/></w:pPr></w:lvl></w:abstractNum>"#,
                INDENT * (level + 1)
            );
            lists += &format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="{id}"/></w:num>"#);
        }
        definitions + &lists
    }
}

pub fn to_word(markdown: &str) -> Result<Edited, Failure> {
    check_writable(markdown)?;
    let (markdown, mut writer) = (markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n"), Writer::default());
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    for (event, span) in Parser::new_ext(&markdown, options).into_offset_iter() {
        let (before, source) = (&markdown[..span.start], &markdown[span]);
        match event {
            // As in 5*3*2.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if before.ends_with(char::is_alphanumeric) => {
                writer.add_run("*", false)
            }
            Event::Start(Tag::TableRow)
                if source.replace("\\|", "").trim().trim_matches('|').matches('|').count()
                    >= writer.alignments.len() =>
            {
                return Err(Failure::Refused(format!(
                    "this row has more cells than its table. Write \\| for a bar: {}",
                    source.trim()
                )));
            }
            event => writer.add(event),
        }
    }
    let namespaces = format!(
        r#"xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    let part = |name, kind, content_type, root: &str, inside: &str| NewPart {
        name,
        kind,
        content_type,
        xml: format!("<w:{root} {namespaces}>{inside}</w:{root}>"),
    };
    let page = r#"<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>"#;
    let body = format!("<w:body>{}{page}</w:body>", if writer.body.is_empty() { "<w:p/>" } else { &writer.body });
    // Without this, Word opens it as a file of 2007.
    let settings = r#"<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#;
    let parts = [
        part("word/document.xml", "officeDocument", "wordprocessingml.document.main", "document", &body),
        part("word/styles.xml", "styles", "wordprocessingml.styles", "styles", include_str!("new_styles.xml")),
        part("word/numbering.xml", "numbering", "wordprocessingml.numbering", "numbering", &writer.numbering()),
        part("word/settings.xml", "settings", "wordprocessingml.settings", "settings", settings),
    ];
    let remarks = Vec::from_iter(
        (writer.pictures > 0).then(|| "Pictures are not embedded: each is named in the text.".to_owned()),
    );
    Ok(Edited { bytes: create(&parts, &writer.addresses)?, text: String::new(), remarks })
}
