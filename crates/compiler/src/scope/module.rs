//! A module's imports and exports.

use rustc_hash::FxHashMap;

use super::collect::Collector;
use super::*;
use crate::syntax::literal;
use crate::{ByteOffset, Export, ExportedBinding, ForeignName, Import, ModuleRequest, Text};

/// A `ModuleInfo` whose bindings have no slots yet.
#[derive(Default)]
pub(super) struct Links {
    info: ModuleInfo,
    request_indices: FxHashMap<ModuleRequest, usize>,
    imports: Vec<(BindingId, ForeignName)>,
    local_exports: Vec<(Text, BindingId)>,
}

impl Links {
    fn request(
        &mut self,
        source: &Source,
        specifier: &StringLiteral,
        clause: Option<&WithClause>,
    ) -> usize {
        let entries = clause.into_iter().flat_map(|it| &it.with_entries);
        let mut attributes: Vec<_> = entries
            .map(|entry| {
                let key = match &entry.key {
                    ImportAttributeKey::Identifier(key) => key.name.as_str().into(),
                    ImportAttributeKey::StringLiteral(key) => literal::string(source, key),
                };
                (key, literal::string(source, &entry.value))
            })
            .collect();
        attributes.sort();
        let request = ModuleRequest { specifier: literal::string(source, specifier), attributes };
        *self.request_indices.entry(request).or_insert_with_key(|request| {
            self.info.requests.push(request.clone());
            self.info.requests.len() - 1
        })
    }

    fn forward(&mut self, name: Text, from: ForeignName) {
        self.info.exports.push(Export { name, binding: ExportedBinding::Foreign(from) });
    }

    pub fn into_info(mut self, tree: &ScopeTree) -> ModuleInfo {
        let slot = |binding: BindingId| match tree[binding].storage {
            Storage::Slot { slot, .. } => slot,
            _ => unreachable!("imports and exports are captured"),
        };
        let imported: FxHashMap<_, _> = self.imports.iter().map(|(id, from)| (*id, from)).collect();
        for (name, binding) in self.local_exports {
            let binding = match imported.get(&binding) {
                Some(&from) => ExportedBinding::Foreign(from.clone()),
                None => ExportedBinding::Local { slot: slot(binding) },
            };
            self.info.exports.push(Export { name, binding });
        }
        let imports = self.imports.into_iter();
        self.info.imports = imports.map(|(id, from)| Import { from, slot: slot(id) }).collect();
        self.info
    }
}

fn foreign(request: usize, name: Option<Text>, span: Span) -> ForeignName {
    ForeignName { request, name, position: ByteOffset(span.start) }
}

impl Collector<'_, '_> {
    /// <https://tc39.es/ecma262/#sec-parsemodule>
    pub fn collect_links(&mut self, program: &Program) -> Links {
        let mut links = Links::default();
        for declaration in program.body.iter().filter_map(Statement::as_module_declaration) {
            self.add_links(declaration, &mut links);
        }
        links
    }

    fn add_links(&mut self, declaration: &ModuleDeclaration, links: &mut Links) {
        let source = self.source;
        let name_of = |name| literal::export_name(source, name);
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) => {
                let request = links.request(source, &it.source, it.with_clause.as_deref());
                for specifier in it.specifiers.iter().flatten() {
                    use ImportDeclarationSpecifier::*;
                    let from = match specifier {
                        ImportSpecifier(it) => {
                            foreign(request, Some(name_of(&it.imported)), it.span)
                        }
                        ImportDefaultSpecifier(it) => {
                            foreign(request, Some("default".into()), it.span)
                        }
                        ImportNamespaceSpecifier(it) => foreign(request, None, it.span),
                    };
                    links.imports.push((self.linked_binding(&specifier.local().name), from));
                }
            }
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let request = links.request(source, &it.source, it.with_clause.as_deref());
                match &it.exported {
                    Some(name) => links.forward(name_of(name), foreign(request, None, it.span)),
                    None => links.info.star_exports.push(request),
                }
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let request = links.request(source, &it.source, it.with_clause.as_deref());
                for it in &it.specifiers {
                    let from = foreign(request, Some(name_of(&it.local)), it.span);
                    links.forward(name_of(&it.exported), from);
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                for it in &it.specifiers {
                    let binding = self.linked_binding(&it.local.name());
                    links.local_exports.push((name_of(&it.exported), binding));
                }
            }
            ModuleDeclaration::ExportDeclaration(it) => {
                let mut ids = Vec::from_iter(it.declaration.id());
                if let Declaration::VariableDeclaration(it) = &it.declaration {
                    ids.extend(
                        it.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()),
                    );
                }
                for id in ids {
                    links
                        .local_exports
                        .push((id.name.as_str().into(), self.linked_binding(&id.name)));
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => {
                let id = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => it.id.as_ref(),
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => it.id.as_ref(),
                    _ => None,
                };
                let binding = self.linked_binding(id.map_or("*default*", |id| id.name.as_str()));
                links.local_exports.push(("default".into(), binding));
            }
            ModuleDeclaration::TSExportAssignment(_)
            | ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    fn linked_binding(&mut self, name: &str) -> BindingId {
        let binding = self.tree.find_text(self.functions[0].scope, name);
        let binding = binding.expect("exporting an undeclared name is an early error");
        self.tree[binding].is_captured = true;
        binding
    }
}
