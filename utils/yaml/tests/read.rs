//! What the reader makes of documents, and of their mistakes.

use gfxobj_yaml::{Document, Node, Position, Value, documents};

fn show(node: Node<'_>) -> String {
    let list = |parts: Vec<String>| parts.join(",");
    let value = match node.value() {
        Value::Scalar(text) if node.is_plain() => text.to_owned(),
        Value::Scalar(text) => format!("{text:?}"),
        Value::Sequence(items) => format!("[{}]", list(items.map(show).collect())),
        Value::Mapping(entries) => {
            format!("{{{}}}", list(entries.map(|(key, value)| show(key) + "=" + &show(value)).collect()))
        }
    };
    node.tag().map_or(String::new(), |tag| format!("{tag} ")) + &value
}

fn read(text: &str) -> String {
    Document::parse(text).map_or_else(|error| error.to_string(), |document| show(document.root()))
}

#[test]
fn scalars_stay_text() {
    assert_eq!(read("--- !ELF\na: 0010\nb: '1'\nc:\nd: !str x\n...\n"), "!ELF {a=0010,b=\"1\",c=,d=!str x}");
    assert_eq!(read("# nothing\n"), "");
}

#[test]
fn files_as_people_save_them() {
    assert_eq!(read("a:\n\t- b: c\n\t  d: e\n"), "{a=[{b=c,d=e}]}");
    assert_eq!(read("\u{feff}---\r\na:\tb\r\nc:\t[ d,\r\ne ]\r\n...\r\n"), "{a=b,c=[d,e]}");
}

#[test]
fn flow_collections_continue_at_any_indentation() {
    let text = "a:\n  - b: [ 1, # ]\n  '2]', {c:\nd}\n]\n    e: |\n      [\n      x\n    f: it's [\n";
    assert_eq!(read(text), r#"{a=[{b=[1,"2]",{c=d}],e="[\nx\n",f=it's [}]}"#);
    assert!(read("a:\n  b: [ 1,\n2, @ ]\n").starts_with("3:4: "));
}

#[test]
fn a_fault_in_one_document_spares_the_others() {
    let stream = "# one\n--- !A\na: [[X]][\n...\n# two\n--- !B\nb: c\n---\n";
    let parsed: Vec<_> = documents(stream).map(|source| source.parse()).collect();
    let [Err(_), Ok(second), Ok(_)] = &parsed[..] else { panic!("{parsed:?}") };
    assert_eq!(second.root().position(), Position { line: 6, column: 5 });
    assert_eq!(read("a\n---\nb"), "2:1: expected only one YAML document");
}

#[test]
fn aliases_and_nesting_are_bounded() {
    assert_eq!(read("a: &x [1]\nb: *x\nc: 2"), "{a=[1],b=[1],c=2}");
    assert_eq!(read("&x [*x]"), "1:5: an alias names a node that contains it");
    let chain = |count, width| {
        let link = |n: usize| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(width));
        "- &a0 x\n".to_owned() + &(0..count).map(link).collect::<String>()
    };
    assert!(read(&chain(30, 9)).ends_with("aliases expand to more than 16 MiB"));
    assert!(read(&chain(200, 1)).ends_with("nest more than 128 deep"));
    assert!(read(&"- ".repeat(200)).ends_with("nest more than 128 deep"));
    assert!(Document::parse(&"[".repeat(100_000)).is_err());
}

#[test]
fn any_text_gives_a_tree_or_an_error() {
    let pieces = [
        "a", ": ", "\n", "  ", "- ", "[", "]", "{", "}", ",", "'", "\"", "\\", "&x ", "*x", "|", "#", "é",
        "---", "...",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        match Document::parse(&text) {
            Ok(document) => accepted += usize::from(!show(document.root()).is_empty()),
            Err(error) => assert!(error.position.line as usize <= text.lines().count() + 1, "{text:?}"),
        }
    }
    assert!(accepted > 1000);
}
