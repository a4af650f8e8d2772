"""What surrounds the files that each scene edits."""

BILLING_API = {
    "billing/models.py": """\
class Invoice(Base):
    __tablename__ = "invoices"

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int]
    due_on: Mapped[date]
    paid_at: Mapped[datetime | None]
""",
    "migrations/0041_paid_at.py": 'revision = "0041"\ndown_revision = "0040"\n',
    "pyproject.toml": '[project]\nname = "billing-api"\ndependencies = ["alembic", "sqlalchemy"]\n',
    "README.md": "# Billing API\n\nInvoices, and who still owes them.\n",
}
DOCS_SITE = {
    "docs/pricing/rates.md": "# Shipping rates\n\nA label costs what the carrier charges.\n",
    "docs/events.md": "# Events\n\n## Retries\n\nA failed delivery is tried five times.\n",
    "package.json": '{\n  "name": "docs-site",\n  "scripts": { "check-links": "linkinator docs" }\n}\n',
}
MOBILE_APP = {
    "src/components/IconButton.tsx": """\
export function IconButton({ icon, ...rest }: Props) {
  return <Pressable role="button" {...rest}><Icon name={icon} /></Pressable>;
}
""",
    "app.json": '{\n  "name": "mobile-app",\n  "orientation": "portrait"\n}\n',
    "README.md": "# Mobile app\n\nCheck a screen with `npm run test:a11y`.\n",
}
ORDER_SERVICE = {
    "cmd/server/main.go": 'package main\n\nfunc main() {\n\tlog.Fatal(http.ListenAndServe(":8080", routes()))\n}\n',
    "internal/store/order.go": "package store\n\ntype Order struct {\n\tID    int64\n\tCents int64\n}\n",
    "compose.yaml": "services:\n  postgres:\n    image: postgres:17\n",
    "go.mod": "module order-service\n\ngo 1.24\n",
}
PARCELBIRD_CLI = {
    "src/track.js": "export const track = (parcel, { json }) => (json ? JSON.stringify(parcel) : table(parcel));\n",
    "package.json": """\
{
  "name": "parcelbird",
  "version": "2.3.1",
  "type": "module",
  "engines": { "node": ">=20" }
}
""",
    "README.md": "# parcelbird\n\nPrint shipping labels and track parcels from a terminal.\n",
}
