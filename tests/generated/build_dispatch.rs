//! Writes the dispatch oracle's static scenarios as a user would: a module for each.

#[path = "src/dispatch/scenario.rs"]
#[allow(dead_code, reason = "the tests read the steps")]
mod scenario;

use scenario::{Method, Scenario};

use crate::{class, share};

/// The scenarios take turns at these.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Free,
    Blocks,
    Sealed,
}

pub fn compiled() -> String {
    let (mut declared, mut code, mut table) = (Vec::new(), String::new(), String::new());
    let scenarios = scenario::scenarios();
    let fixed = scenarios
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_static());
    let forms = [Form::Free, Form::Blocks, Form::Sealed].into_iter().cycle();
    for ((number, scenario), form) in fixed.zip(forms) {
        let mut ids = Vec::new();
        for parents in &scenario.classes {
            let parents = Vec::from_iter(parents.iter().map(|&parent| ids[parent]));
            ids.push(share(&mut declared, ids.iter(), parents));
        }
        let items = Writer {
            scenario,
            form,
            ids: &ids,
        }
        .items();
        code += &format!("mod s{number} {{\nuse super::*;\n{items}\n}}\n");
        let classes = list(ids.iter().map(|id| format!("Class::of::<D{id}>")));
        table += &format!("({number}, &[{classes}], s{number}::call),\n");
    }
    for (id, declared) in declared.iter().enumerate() {
        let parents = Vec::from_iter(declared.parents.iter().map(|id| format!("D{id}")));
        code += &(class(&format!("D{id}"), &parents, "") + "\n");
    }
    code + &format!("static COMPILED: &[(usize, &[ClassOf], Call)] = &[{table}];")
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

struct Writer<'a> {
    scenario: &'a Scenario,
    form: Form,
    /// The number in each class's name.
    ids: &'a [usize],
}

impl Writer<'_> {
    fn items(&self) -> String {
        let Scenario {
            combination,
            roots,
            methods,
            ..
        } = self.scenario;
        let (names, params, output) = (self.names(), self.params(roots), self.output());
        let function = format!(
            "#[generic(combination = {combination}, dispatch({names}))] fn run({params}) -> {output};"
        );
        let function = self.placed("#[methods(group = Run)]", roots, function);
        let items = function + &String::from_iter(methods.iter().map(|it| self.method(it)));
        let (items, plain, fallible) = match self.form {
            Form::Free => (items, "run", "run::try_call"),
            Form::Blocks => (items, "RunMethods::run", "Run::RUN.try_call"),
            Form::Sealed => (format!("sealed! {{ {items} }}"), "run", "run::try_call"),
        };
        let argument = |(at, &root): (usize, &usize)| {
            format!("given[{at}].downcast_ref::<D{}>().unwrap()", self.ids[root])
        };
        let arguments = list(roots.iter().enumerate().map(argument));
        format!(
            "{items} pub fn call(given: &[&Object], is_plain: bool, trace: &mut String) -> Result<String, Error> {{
                if is_plain {{ Ok({plain}({arguments}, trace)) }} else {{ {fallible}({arguments}, trace) }}.map(printed)
            }}"
        )
    }

    fn method(&self, method: &Method) -> String {
        let Method {
            name,
            qualifier,
            specializers,
            value,
            calls_next,
        } = method;
        let (attribute, output) = match (*qualifier, self.scenario.combination) {
            ("primary", "list") => ("method", "-> i64".to_owned()),
            ("primary", _) => ("method", format!("-> {}", self.output())),
            ("around", _) => ("around", format!("-> {}", self.output())),
            _ => (*qualifier, String::new()),
        };
        let (next, rest) = if *calls_next {
            let call = format!("next.exists().then(|| next.call({}, trace))", self.names());
            (", next: Next", call)
        } else {
            ("", "None".to_owned())
        };
        let function = if self.form == Form::Blocks {
            "Run::run"
        } else {
            "run"
        };
        let params = self.params(specializers);
        let item = format!(
            "#[{attribute}({function})] fn {name}({params}{next}) {output} {{ trace.push('{name}'); Value::of({value}, {rest}) }}"
        );
        self.placed("#[methods]", specializers, item)
    }

    fn placed(&self, attribute: &str, classes: &[usize], item: String) -> String {
        match self.form {
            Form::Blocks => format!("{attribute} impl D{} {{ {item} }}\n", self.ids[classes[0]]),
            _ => item + "\n",
        }
    }

    fn name(&self, at: usize) -> String {
        match (at, self.form) {
            (0, Form::Blocks) => "self".to_owned(),
            _ => format!("_arg{at}"),
        }
    }

    fn names(&self) -> String {
        list((0..self.scenario.roots.len()).map(|at| self.name(at)))
    }

    fn params(&self, classes: &[usize]) -> String {
        let param = |(at, &class): (usize, &usize)| match self.name(at).as_str() {
            "self" => "&self".to_owned(),
            name => format!("{name}: &D{}", self.ids[class]),
        };
        list(classes.iter().enumerate().map(param)) + ", trace: &mut String"
    }

    fn output(&self) -> &'static str {
        match self.scenario.combination {
            "and" | "or" => "bool",
            "list" => "Vec<i64>",
            _ => "i64",
        }
    }
}
