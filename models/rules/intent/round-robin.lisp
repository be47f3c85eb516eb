;;; To go with observer.lisp: watches the units in a fixed order, and then starts again.

(define-chunks next)

(p choose-next
   =goal> step choose last =index
   ==>
   =goal> step next
   +intent> > index =index index lowest)

(p start-again
   =goal> step next
   ?intent> buffer failure
   ==>
   =goal> step choose last 0)
