import { NotFound } from "@/components/NotFound";

export default function UnknownPage() {
  return <NotFound subject="Page" />;
}
