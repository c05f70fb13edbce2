import { signal } from "@preact/signals";

interface Question {
  title: string;
  text: string;
  action: string;
}

export const asked = signal<Question & { settle: (agreed: boolean) => void }>();

export function confirm(question: Question): Promise<boolean> {
  return new Promise((settle) => (asked.value = { ...question, settle }));
}
