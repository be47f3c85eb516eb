;;; The safe posture: careless until it has seen an enemy, and aware from then on.
;;; It plans the legs of legs.lisp, which is loaded first.

(clear-all)

(define-model safe
  (sgp :esc t)

  (chunk-type crossing destination step alerted speed stance stray length rest cover)
  (define-chunks plan planned)

  (p stroll
     =goal> step plan alerted nil
     ==>
     =goal> step planned speed 1.2 stance standing stray 0.06 length 48 rest nil)

  (p bound
     =goal> step plan alerted t
     ==>
     =goal> step planned speed 2.8 stance standing stray 0.3 length 42 rest 33 cover crouching))
