//! Checks the source against the layer table in `docs/architecture.md`, and against the naming rule.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};

/// A module's path from the crate root, such as `["store", "keys"]`.
type ModulePath = Vec<String>;

/// What one source file declares and refers to, without its unit tests.
#[derive(Default)]
struct SourceFile {
    /// The path that each `use` binds to a name.
    imports: BTreeMap<String, Vec<String>>,
    /// Imported paths, and paths in the code.
    referenced_paths: Vec<Vec<String>>,
    type_names: Vec<String>,
    /// Excludes the methods of trait implementations, whose names are fixed.
    function_names: Vec<String>,
}

impl SourceFile {
    fn add_use_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let extend_prefix = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (alias, path) = match tree {
            syn::UseTree::Path(step) => return self.add_use_tree(&extend_prefix(&step.ident), &step.tree),
            syn::UseTree::Group(group) => return group.items.iter().for_each(|item| self.add_use_tree(prefix, item)),
            syn::UseTree::Name(leaf) if leaf.ident == "self" => (prefix.last().cloned(), prefix.to_vec()),
            syn::UseTree::Name(leaf) => (Some(leaf.ident.to_string()), extend_prefix(&leaf.ident)),
            syn::UseTree::Rename(leaf) => (Some(leaf.rename.to_string()), extend_prefix(&leaf.ident)),
            syn::UseTree::Glob(_) => (None, prefix.to_vec()),
        };
        self.imports.extend(alias.map(|alias| (alias, path.clone())));
        self.referenced_paths.push(path);
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Mod(module) if module.ident == "tests" => return,
            syn::Item::Use(item) => self.add_use_tree(&[], &item.tree),
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. })
            | syn::Item::Trait(syn::ItemTrait { ident, .. }) => self.type_names.push(ident.to_string()),
            syn::Item::Fn(function) => self.function_names.push(function.sig.ident.to_string()),
            syn::Item::Impl(block) if block.trait_.is_none() => {
                for member in &block.items {
                    if let syn::ImplItem::Fn(method) = member {
                        self.function_names.push(method.sig.ident.to_string());
                    }
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.referenced_paths
                .push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

struct SourceTree(BTreeMap<ModulePath, SourceFile>);

impl SourceTree {
    fn load() -> Self {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new("src") {
            let entry = entry.expect("src is readable");
            let name = entry.path().to_string_lossy();
            let Some(stem) = name
                .strip_suffix(".rs")
                .filter(|stem| !stem.ends_with("/tests") && *stem != "src/main")
            else {
                continue;
            };
            let mut file = SourceFile::default();
            let text = std::fs::read_to_string(entry.path()).expect("a source file is UTF-8");
            file.visit_file(&syn::parse_file(&text).unwrap_or_else(|error| panic!("{name}: {error}")));
            let parts = stem.split('/').skip(1).filter(|part| !["mod", "lib"].contains(part));
            files.insert(parts.map(String::from).collect(), file);
        }
        assert!(files.len() > 100, "only {} source files were found", files.len());
        Self(files)
    }

    /// The module that defines what `path` names in `origin`, following re-exports. It is `origin` itself for a path
    /// into another crate.
    fn resolve_path(&self, origin: &ModulePath, path: &[String]) -> ModulePath {
        let mut module = origin.clone();
        for (index, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match (segment.as_str(), self.0[&module].imports.get(segment)) {
                ("crate", _) => module.clear(),
                ("super", _) => _ = module.pop(),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => module = child,
                (_, Some(import)) if import[0] != *segment => {
                    return self.resolve_path(&module, &[import, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        module
    }

    /// Dependencies between siblings: a file's import counts for the directories that hold the two files.
    fn list_dependencies(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let mut dependencies = BTreeSet::new();
        for (origin, file) in &self.0 {
            for target in file.referenced_paths.iter().map(|path| self.resolve_path(origin, path)) {
                if let Some(depth) = origin.iter().zip(&target).position(|(first, second)| first != second) {
                    dependencies.insert((origin[..=depth].to_vec(), target[..=depth].to_vec()));
                }
            }
        }
        dependencies
    }
}

/// Reads the table rows of the form ``| 3 | `store/` | … |``.
fn read_layer_table() -> BTreeMap<String, u32> {
    let parse_row = |row: &str| {
        let mut cells = row.split('|').skip(1).map(str::trim);
        let layer = cells.next()?.parse().ok()?;
        Some((cells.next()?.trim_matches(['`', '/']).to_owned(), layer))
    };
    let map = std::fs::read_to_string("docs/architecture.md").expect("the map exists");
    map.lines().filter_map(parse_row).collect()
}

#[test]
fn directories_import_only_from_lower_layers() {
    let tree = SourceTree::load();
    let layers = read_layer_table();
    let directories: Vec<&String> = tree.0.keys().filter(|path| path.len() == 1).flatten().collect();
    assert_eq!(
        directories,
        Vec::from_iter(layers.keys()),
        "the map must list every directory of src"
    );

    let mut violations = tree.list_dependencies();
    violations.retain(|(origin, target)| origin.len() == 1 && layers[&origin[0]] <= layers[&target[0]]);
    assert_eq!(violations, BTreeSet::new());
}

#[test]
fn sibling_modules_have_no_import_cycle() {
    let mut dependencies = SourceTree::load().list_dependencies();
    assert!(
        dependencies.len() > 200,
        "only {} dependencies were found",
        dependencies.len()
    );
    // Removing every edge that starts at a source or ends at a sink leaves only the cycles.
    loop {
        let (origins, targets): (BTreeSet<_>, BTreeSet<_>) = dependencies.iter().cloned().unzip();
        let previous_count = dependencies.len();
        dependencies.retain(|(origin, target)| targets.contains(origin) && origins.contains(target));
        if dependencies.len() == previous_count {
            break;
        }
    }
    let edges = dependencies
        .iter()
        .map(|(origin, target)| format!("{} -> {}", origin.join("/"), target.join("/")));
    assert!(
        dependencies.is_empty(),
        "import cycles:\n{}",
        edges.collect::<Vec<_>>().join("\n")
    );
}

#[test]
fn type_names_are_unique() {
    let tree = SourceTree::load();
    let mut seen_names = BTreeSet::new();
    let names = tree.0.values().flat_map(|file| &file.type_names);
    assert_eq!(
        names.filter(|name| !seen_names.insert(*name)).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn under_a_tenth_of_function_names_are_one_word() {
    let tree = SourceTree::load();
    let names: Vec<&String> = tree
        .0
        .values()
        .flat_map(|file| &file.function_names)
        .filter(|name| *name != "new")
        .collect();
    let one_word_names: Vec<_> = names.iter().filter(|name| !name.contains('_')).collect();
    println!("{} of {}: {one_word_names:?}", one_word_names.len(), names.len());
    assert!(10 * one_word_names.len() < names.len());
}
