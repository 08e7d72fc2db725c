mod correction;
mod reports;
