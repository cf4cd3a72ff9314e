'use client';

import { LoaderCircle, Search } from 'lucide-react';
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { startTransition, useEffect, useOptimistic, useRef, useTransition, type ReactNode } from 'react';
import { cn } from './cn';
import { Input, Select } from './input';
import { hrefWith, type QueryValues } from './query';

const TYPING_PAUSE_MS = 250;

interface UrlFilters {
  query: Record<string, string | undefined>;
  setQuery: (changes: QueryValues) => void;
  pending: boolean;
}

export function useUrlFilters(): UrlFilters {
  const router = useRouter();
  const pathname = usePathname();
  const query = Object.fromEntries(useSearchParams());
  const [pending, navigate] = useTransition();
  function setQuery(changes: QueryValues): void {
    navigate(() => router.replace(hrefWith(pathname, query, changes), { scroll: false }));
  }
  return { query, setQuery, pending };
}

interface FilterProps {
  /** The query parameter that it keeps. */
  name?: string;
  label: string;
  className?: string;
}

/** Searches as one types. It is also a plain form, so Enter works before the page's scripts have loaded. */
export function SearchInput({ name = 'q', label, className }: FilterProps): ReactNode {
  const { query, setQuery, pending } = useUrlFilters();
  const { [name]: value = '', cursor: _cursor, ...kept } = query;
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    // The URL leads, except while someone types: it is then a few keys behind.
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);

  function search(delay: number): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setQuery({ [name]: input.current?.value.trim() }), delay);
  }

  const Icon = pending ? LoaderCircle : Search;
  return (
    <form
      role="search"
      className={cn('relative min-w-0', className)}
      onSubmit={(event) => {
        event.preventDefault();
        search(0);
      }}
    >
      <Icon className={cn('text-muted absolute top-1/2 left-2.5 -translate-y-1/2', pending && 'animate-spin')} />
      <Input
        ref={input}
        type="search"
        name={name}
        aria-label={label}
        placeholder={label}
        defaultValue={value}
        maxLength={200}
        autoComplete="off"
        className="h-full min-h-8 pl-8"
        onChange={() => search(TYPING_PAUSE_MS)}
      />
      {Object.entries(kept).map(([key, text]) => (
        <input key={key} type="hidden" name={key} value={text} />
      ))}
    </form>
  );
}

interface FilterSelectProps extends FilterProps {
  name: string;
  /** An option whose value is '' clears the filter. */
  options: readonly { value: string; label: string }[];
  /** What is shown while the URL has no value. */
  fallback?: string;
}

export function FilterSelect({ name, label, options, fallback = '', className }: FilterSelectProps): ReactNode {
  const { query, setQuery } = useUrlFilters();
  const [value, showValue] = useOptimistic(query[name] ?? fallback);
  function choose(next: string): void {
    startTransition(() => {
      showValue(next);
      setQuery({ [name]: next });
    });
  }
  return (
    <Select aria-label={label} value={value} className={className} onChange={(event) => choose(event.target.value)}>
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </Select>
  );
}
