use fixed_class::prelude::*;

mod bank {
    #[fixed_class::class]
    pub struct Account {
        #[slot(readonly, default)]
        pub balance: u32,
    }
}

#[class(extends(bank::Account))]
#[derive(serde::Deserialize)]
struct Forged {}

fn main() {
    let forged: Obj<Forged> = serde_json::from_str(r#"{"Forged": {"balance": 9}}"#).unwrap();
    println!("{}", forged.balance());
}
