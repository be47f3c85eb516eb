;;; Type the letter that is shown, and then click the button. A person and the model do the same task.
(clear-all)

(define-model typist
  (sgp :esc t :v nil :needs-mouse t :lf 0.5 :ans 0.2 :rt -3 :seed (1 0))
  (chunk-type task step)
  (chunk-type key letter step)
  (define-chunks look recall type reach point click done)
  (add-dm (k isa key letter "K") (d isa key letter "D") (kay isa key letter "K" step look))
  (set-base-levels (k 1) (d 1))
  (goal-focus (isa task step look))

  (p attend
     =goal> step look
     =visual-location>
     ?visual> state free
     ==>
     =goal> step recall
     +visual> isa move-attention screen-pos =visual-location)

  (p recall
     =goal> step recall
     =visual> value =letter
     ==>
     =goal> step type
     +retrieval> letter =letter)

  (p type
     =goal> step type
     =retrieval> letter =letter
     ==>
     =goal> step reach
     +manual> cmd press-key key =letter)

  (p reach
     =goal> step reach
     ?manual> state free
     ==>
     =goal> step point
     +manual> cmd hand-to-mouse
     +visual-location> kind oval)

  (p point
     =goal> step point
     =visual-location> kind oval
     ?manual> state free
     ==>
     =goal> step click
     +manual> cmd move-cursor loc =visual-location)

  (p click
     =goal> step click
     ?manual> state free
     ==>
     =goal> step done
     +manual> cmd click-mouse))

(defvar *window*)
(defvar *human*)
(defvar *answer*)
(defvar *done*)

(defun respond (model key)
  (declare (ignore model))
  (setf *answer* (list key (get-time (not *human*))))
  (clear-exp-window *window*)
  (add-button-to-exp-window *window* :text "Next" :x 200 :y 240 :width 70 :height 26 :action (lambda () (setf *done* t))))

(add-act-r-command "respond" 'respond)
(monitor-act-r-command "output-key" "respond")

(defun trial (letter &optional human)
  (reset)
  (setf *human* human *answer* nil *done* nil *window* (open-exp-window "Letters"))
  (add-text-to-exp-window *window* letter :x 140 :y 130 :font-size 24 :color 'blue)
  (let ((start (get-time (not human))))
    (cond (human (while (not *done*) (process-events)))
          (t (install-device *window*) (run-full-time 10)))
    (format t "~a ~a ~a~%" letter (first *answer*) (- (second *answer*) start))))
