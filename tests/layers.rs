//! Holds the source to the shape that `docs/development.md` shows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

/// Each layer knows only those before it. From `disk` on they are front ends.
const LAYERS: [&str; 12] =
    ["base", "pixel", "game", "formats", "search", "tools", "reports", "disk", "viewer", "studio", "unstable", "cli"];
const FIRST_FRONT_END: usize = 7;
const SEARCH: [&str; 5] = ["core", "rooms", "prove", "explore", "optimise"];
/// What touches a file, a clock, a thread or a terminal.
#[rustfmt::skip]
const MACHINE: [&str; 17] = [
    "std::fs", "std::env", "std::process", "std::thread", "std::time::Instant", "std::time::SystemTime", "std::io::stdin",
    "std::io::stdout", "std::io::stderr", "println", "eprintln", "rayon", "clap", "anstream", "indicatif", "tempfile", "sdl2",
];
/// The one module through which the layers below borrow a front end's threads.
const PLATFORM: &str = "base::parallel";

type Name = Vec<String>;

/// Every path that a file names, outside its tests.
#[derive(Default)]
struct Mentions {
    paths: Vec<Name>,
    prefix: Name,
    /// The modules that it declares, which lie in other files.
    children: Vec<String>,
}

impl Mentions {
    fn add(&mut self, last: &syn::Ident) {
        self.paths.push([&self.prefix[..], &[last.to_string()]].concat());
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let is_for_tests = |attribute: &syn::Attribute| {
            attribute.path().is_ident("cfg")
                && attribute.meta.require_list().is_ok_and(|list| list.tokens.to_string() == "test")
        };
        if !module.attrs.iter().any(is_for_tests) {
            self.children.extend(module.content.is_none().then(|| module.ident.to_string()));
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_use_tree(&mut self, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => {
                self.prefix.push(path.ident.to_string());
                self.visit_use_tree(&path.tree);
                self.prefix.pop();
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.visit_use_tree(item)),
            syn::UseTree::Name(name) => self.add(&name.ident),
            syn::UseTree::Rename(rename) => self.add(&rename.ident),
            syn::UseTree::Glob(_) => self.paths.push(self.prefix.clone()),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// Each module that has a file, and the full paths that it names.
fn modules() -> BTreeMap<Name, Vec<Name>> {
    let (src, mut found, mut pending) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::new(), vec![Name::new()]);
    while let Some(module) = pending.pop() {
        let stem = src.join(module.join("/"));
        let files = [stem.with_extension("rs"), stem.join("mod.rs"), stem.join("lib.rs")];
        let text = files.iter().find_map(|file| std::fs::read_to_string(file).ok()).unwrap();
        let mut mentions = Mentions::default();
        mentions.visit_file(&syn::parse_file(&text).unwrap());
        pending.extend(mentions.children.into_iter().map(|child| [module.clone(), vec![child]].concat()));
        let in_full = |path: Name| match path.iter().take_while(|part| *part == "super").count() {
            0 => path,
            ups => [&["crate".to_owned()], &module[..module.len().saturating_sub(ups)], &path[ups..]].concat(),
        };
        found.insert(module.clone(), mentions.paths.into_iter().map(in_full).collect());
    }
    found.remove(&Name::new());
    found
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == name)
}

#[test]
fn no_layer_knows_a_later_one_and_only_front_ends_touch_the_machine() {
    let mut faults = BTreeSet::new();
    for (module, paths) in modules() {
        let (name, own) = (module.join("::"), layer(&module[0]).expect("every folder of src is a layer"));
        for path in paths {
            let (spelled, is_core) = (path.join("::"), own < FIRST_FRONT_END);
            // What the crate exports may come from any layer, so the core names things by their homes.
            let is_later = path.len() > 1 && path[0] == "crate" && layer(&path[1]).map_or(is_core, |other| other > own);
            let is_machine = MACHINE.iter().any(|item| format!("{spelled}::").starts_with(&format!("{item}::")));
            if is_later || (is_machine && is_core && name != PLATFORM) {
                faults.insert(format!("{name} uses {spelled}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_folder_of_the_search_knows_a_later_one() {
    let folder = |path: &[String]| match path {
        [search, name, ..] if search == "search" => SEARCH.iter().position(|folder| folder == name),
        _ => None,
    };
    let mut imports = 0;
    for (module, paths) in modules() {
        for path in paths.iter().filter(|path| path.first().is_some_and(|first| first == "crate")) {
            if let (Some(own), Some(other)) = (folder(&module), folder(&path[1..])) {
                assert!(other <= own, "{} uses {}", module.join("::"), path.join("::"));
                imports += 1;
            }
        }
    }
    assert!(imports > 0);
}

/// A parent and its own children may know each other.
#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let home = |path: &Name| modules.keys().filter(|module| path[0] == "crate" && path[1..].starts_with(module)).max();
    let imports = |(module, paths): (&Name, &Vec<Name>)| {
        let others = paths.iter().filter(|path| !path.is_empty()).filter_map(home);
        let others = others.filter(|other| !other.starts_with(module) && !module.starts_with(other));
        (module.join("::"), others.map(|other| other.join("::")).collect())
    };
    let graph: BTreeMap<String, BTreeSet<String>> = modules.iter().map(imports).collect();
    assert!(graph["tools::scenario"].contains("game::level"));
    let leads_back = |start: &String, first: &String| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![first]);
        while let Some(name) = pending.pop() {
            pending.extend(graph[name].iter().filter(|next| seen.insert(*next)));
        }
        seen.contains(start)
    };
    let edges = graph.iter().flat_map(|(name, imports)| imports.iter().map(move |other| (name, other)));
    let circles: Vec<_> =
        edges.filter(|(name, other)| leads_back(name, other)).map(|(a, b)| format!("{a} -> {b}")).collect();
    assert!(circles.is_empty(), "{circles:#?}");
}
